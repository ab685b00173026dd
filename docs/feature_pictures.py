"""Make the pictures of docs/features.md: python -m docs.feature_pictures

Each shows a photo that is low in a feature beside one that is high, with the measured values.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageDraw, ImageFont, ImageOps

import amda
from feature_extractors.groups import GROUPS
from feature_extractors.images.photo import Photo
from tests.composition import scenes

FOLDER = Path(__file__).parent / "images" / "features"
TILE, GAP = (128, 96), 4

Pair = tuple[str, np.ndarray, np.ndarray]


def sample(name: str) -> np.ndarray:
    photo = Image.fromarray(getattr(skimage.data, name)())
    return np.array(ImageOps.fit(photo, (scenes.WIDTH, scenes.HEIGHT)))


def levels(pixels: np.ndarray, gain: float, offset: float | np.ndarray = 0) -> np.ndarray:
    return np.clip(pixels * float(gain) + offset, 0, 255).astype(np.uint8)


def hues(count: int, step: int) -> np.ndarray:
    """Gravel painted in bands whose hues are `step` degrees apart."""
    hsv = cv2.cvtColor(scenes.texture("gravel", (1.0, 0.3, 0.3)), cv2.COLOR_RGB2HSV)
    hsv[..., 0] = 13 + np.arange(scenes.WIDTH) * count // scenes.WIDTH * step // 2
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)


def pairs() -> Iterator[Pair]:
    cat, coffee, rocket, astronaut = map(sample, ("chelsea", "coffee", "rocket", "astronaut"))
    grey = np.array(Image.fromarray(coffee).convert("L").convert("RGB"))
    flat, dark, bright = levels(coffee, 0.25, 100), levels(coffee, 0.35, -15), levels(cat, 2)
    grain = np.random.default_rng(0).normal(0, 25, (*cat.shape[:2], 1))
    padded = np.pad(coffee[60:-60], ((60, 60), (0, 0), (0, 0)), constant_values=255)
    yield "light_lightness_mean", rocket, levels(cat, 1.5)
    yield "light_lightness_std", cat, astronaut
    yield "light_value_mean", dark, coffee
    yield "light_value_std", flat, coffee
    yield "color_channel_weight", grey, coffee
    for space in ("rgb", "hsv"):
        yield f"color_{space}_dominant_count", flat, astronaut
        yield f"color_{space}_dominant_degree", astronaut, dark
    yield "color_hue_count", cat, hues(6, 54)
    yield "color_hue_contrast", hues(2, 36), hues(2, 180)
    in_corner = scenes.cat_on_grass(0.86, 0.84)
    yield "composition_golden_section", in_corner, scenes.cat_on_grass(0.382, 0.382)
    yield "composition_center", in_corner, scenes.cat_on_grass(0.5, 0.5)
    for name, shape in scenes.SHAPES.items():
        low, high = (scenes.filled(shape(away), scenes.texture("grass")) for away in (0.7, 0))
        yield f"composition_{name}", low, high
    yield "quality_sharpness", cv2.GaussianBlur(cat, (0, 0), 6), cat
    yield "quality_noise", rocket, levels(rocket, 1, grain)
    yield "quality_brightness", dark, coffee
    yield "quality_contrast", flat, coffee
    yield "quality_clipped_shadows", coffee, dark
    yield "quality_clipped_highlights", cat, bright
    yield "quality_colorfulness", grey, coffee
    yield "quality_entropy", levels(coffee, 0.03, 120), coffee
    yield "quality_flat_border", coffee, padded


def tile(column: str, pixels: np.ndarray) -> Image.Image:
    value = GROUPS[column.partition("_")[0]].measure(Photo(pixels))[column]
    picture = Image.fromarray(pixels).resize(TILE)
    style = {"font": ImageFont.load_default(14), "stroke_width": 2, "stroke_fill": "black"}
    ImageDraw.Draw(picture).text((4, TILE[1] - 19), f"{round(value, 2):.3g}", "white", **style)
    return picture


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for column, low, high in pairs():
        picture = Image.new("RGB", (2 * TILE[0] + GAP, TILE[1]), "gray")
        picture.paste(tile(column, low))
        picture.paste(tile(column, high), (TILE[0] + GAP, 0))
        picture.save(FOLDER / f"{column}.webp", quality=75)
    with TemporaryDirectory() as folder:
        amda.explain(skimage.data.coffee(), out=(large := Path(folder, "explain.png")))
        ImageOps.contain(Image.open(large), (1200, 1200)).save(FOLDER / "explain.webp", quality=85)


if __name__ == "__main__":
    main()
