import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from skimage import data

import amda
from amda_core.manifest import Manifest, ManifestInfo
from reports.odd_names import MARKUP, TYPESETTING

ODD_NAME = "café 照片 & 'co' #1.jpg"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SOURCE = """
[[source]]
kind = "table"
name = "{name}"
path = "{name}.csv"
images = "{name}"
image_column = "file"
split_column = "part"
labels.overall = {{ column = "overall", scale = [0, 1] }}
labels.light = {{ column = "light", scale = [0, 1] }}
"""


def scene(seed):
    """Sharp, colourful shapes on a textured ground, unlike any other seed's."""
    random = np.random.default_rng(seed)
    ground = random.integers(60, 200, (5, 6, 3), dtype=np.uint8)
    pixels = cv2.resize(ground, (320, 240), interpolation=cv2.INTER_CUBIC)
    for _ in range(25):
        x, y, radius, *colour = random.integers(
            (0, 0, 5, 20, 20, 20), (320, 240, 40, 235, 235, 235)
        )
        cv2.circle(pixels, (int(x), int(y)), int(radius), tuple(map(int, colour)), -1)
    return pixels


def spoilt_photos():
    """One photo for each flag, by the flag's name."""
    real = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2BGR)
    return {
        "blurry": cv2.GaussianBlur(real, (0, 0), 4),
        "dark": scene(101) // 7,
        "blown_out": cv2.convertScaleAbs(scene(102), alpha=2.4),
        "nearly_blank": np.full((240, 320, 3), (200, 120, 60), np.uint8),
        "grey": cv2.cvtColor(scene(103), cv2.COLOR_BGR2GRAY),
        "flat_border": cv2.copyMakeBorder(scene(104), 40, 40, 0, 0, 0, value=(255, 255, 255)),
        "odd_size": cv2.resize(scene(105), (64, 48), interpolation=cv2.INTER_AREA),
        "odd_shape": np.hstack([scene(106), scene(107), scene(108)])[:160],
    }


@pytest.fixture(scope="package")
def dataset(tmp_path_factory):
    """A folder with recipe.toml and manifest.parquet: two sources, with every kind of fault."""
    folder = tmp_path_factory.mktemp("dataset")
    photos = {
        "north": {f"{seed}.jpg": scene(seed) for seed in range(70)} | {ODD_NAME: scene(99)},
        "south": {f"{name}.jpg": pixels for name, pixels in spoilt_photos().items()}
        | {f"copy{seed}.jpg": cv2.resize(scene(seed), (240, 180)) for seed in range(3)},
    }
    random = np.random.default_rng(0)
    for name, files in photos.items():
        (folder / name).mkdir()
        for file, pixels in files.items():
            (folder / name / file).write_bytes(cv2.imencode(".jpg", pixels)[1])
        ratings = pd.DataFrame({"file": [*files, "empty.jpg", "absent.jpg"]})
        (folder / name / "empty.jpg").touch()
        ratings["overall"] = random.uniform(0, 0.5, len(ratings)) + 0.5 * (name == "north")
        ratings["light"] = random.random(len(ratings))
        ratings["part"] = np.resize(["train", "test"], len(ratings))
        ratings["category"] = np.resize([MARKUP, TYPESETTING, "plain"], len(ratings))
        ratings.to_csv(folder / f"{name}.csv", index=False)
    recipe = "".join(SOURCE.format(name=name) for name in photos)
    (folder / "recipe.toml").write_text(recipe, encoding="utf-8")
    amda.build(folder / "recipe.toml", out=folder / "built.parquet")
    amda.features(folder / "built.parquet", out=folder / "manifest.parquet", groups="light,quality")
    return folder


@pytest.fixture(scope="package")
def report(dataset):
    amda.stats(dataset / "manifest.parquet", html=dataset / "report.html")
    return dataset / "report.html"


@pytest.fixture
def manifest_of(tmp_path):
    """Write a manifest with these columns, and defaults for the others."""

    def write(labels=("overall",), **columns):
        rows = pd.DataFrame(columns)
        ids = [f"s/{number}" for number in range(len(rows))]
        defaults = {"id": ids, "source": "s", "split": "test", "group": ids}
        defaults |= dict.fromkeys(("path", "category", "error"))
        rows = rows.assign(**{name: value for name, value in defaults.items() if name not in rows})
        Manifest(rows, ManifestInfo(labels=labels)).write(tmp_path / "manifest.parquet")
        return tmp_path / "manifest.parquet"

    return write


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything or asks for anything but itself."""
    context = browser.new_context(offline=True)
    complaints = []

    def open_page(file):
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda asked: asked.url == file.as_uri() or complaints.append(asked.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    context.close()
    assert complaints == []
