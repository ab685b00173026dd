"""Set up .venv in this clone, then run the demo or the tests. Needs nothing but Python.

python quickstart.py demo [options of `amda demo`]
python quickstart.py test [options of pytest]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

CLONE = Path(__file__).resolve().parent
ENVIRONMENT = CLONE / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SUPPORTED = ((3, 11), (3, 12))

# The extras to install, and the module to run.
TASKS = {
    "demo": ("train", ["amda", "demo"]),
    "test": ("train,cluster,webgpu,dev", ["pytest"]),
}


def install(extras: str) -> None:
    """Install the clone with these extras, unless that is done and setup.cfg is unchanged."""
    requirements = (CLONE / "setup.cfg").read_bytes()
    receipt = ENVIRONMENT / f"installed-{extras}.cfg"
    if receipt.exists() and receipt.read_bytes() == requirements:
        return
    if not PYTHON.exists():
        if sys.version_info[:2] not in SUPPORTED:
            sys.exit("Run this with Python 3.11 or 3.12: MindSpore and amda share only those.")
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing amda[{extras}] into {ENVIRONMENT}. This takes a few minutes.", flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet"]
    if subprocess.call([*pip, "--editable", f".[{extras}]"], cwd=CLONE):
        sys.exit("The installation failed; pip says why above.")
    receipt.write_bytes(requirements)


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in TASKS:
        sys.exit(__doc__)
    task, *options = arguments
    extras, module = TASKS[task]
    install(extras)
    return subprocess.call([PYTHON, "-m", *module, *options], cwd=CLONE)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
