import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import amda
from amda.cli import main

SHARED = Path(os.environ.get("AMDA_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """One cache for the whole run, so that each backbone is exported once."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with pytest.MonkeyPatch.context() as patch:
        folder = os.environ.get("AMDA_TEST_CACHE") or shared / "cache"
        patch.setenv("AMDA_CACHE", str(folder))
        yield Path(folder)


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AMDA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def real_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs research data that may not be redistributed (see docs/development.md)")
    return SHARED / "data"


@pytest.fixture(scope="session")
def cli():
    """Run `amda` with these arguments. A traceback fails the test."""

    def run(*arguments):
        return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory, session_cache):
    """The folder that `amda demo` leaves. Tests share it: copy it before changing anything."""
    folder = tmp_path_factory.mktemp("demo_run") / "demo"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMDA_CACHE", str(session_cache))
        amda.demo(folder)
    return folder
