import os
import shutil
import subprocess
import sys

import pytest
import skimage.data
from PIL import Image

PHOTOS = ("astronaut", "chelsea", "coffee", "rocket")


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name in PHOTOS:
        Image.fromarray(getattr(skimage.data, name)()).save(folder / f"{name}.jpg", quality=92)
    return folder


@pytest.fixture(scope="session")
def model(demo_run):
    return demo_run / "model"


@pytest.fixture
def model_copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "modèle 1")


@pytest.fixture
def python(tmp_path):
    """Run Python in a process of its own, with more variables and `without` some packages."""

    def run(*arguments, without=(), **variables):
        shadows = tmp_path / "shadows"
        shadows.mkdir(exist_ok=True)
        for name in without:
            (shadows / f"{name}.py").write_text(f"raise ImportError('No module named {name}')")
        search = os.pathsep.join(filter(None, [str(shadows), os.environ.get("PYTHONPATH")]))
        variables = {name: str(value) for name, value in variables.items()}
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": search} | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    return run
