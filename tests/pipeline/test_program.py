import subprocess
import sys

import pytest

import amda
from amda.cli import COMMANDS


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from amda.cli import main; main(['--help'], standalone_mode=False);"
        "print({'mindspore', 'numba', 'pandas', 'numpy', 'pydantic'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert all(command in printed for command in COMMANDS)
    assert printed.splitlines()[-1] == "set()"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_and_a_function(cli, command):
    assert f"  amda {command}" in cli(command, "--help").stdout.partition("Example")[2]
    assert getattr(amda, command).__doc__
