"""Scenes whose exposure, colour and framing are known, and the ratings that follow from them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps
from skimage import data

# All in the public domain or CC0, and all inside scikit-image's wheel.
SUBJECTS = ("chelsea", "coffee", "rocket", "hubble_deep_field")
GROUNDS = ("grass", "gravel", "brick")
SIZES = ((480, 360), (480, 320), (360, 480))
GOLDEN = (0.382, 0.618)
RATING_NOISE = 0.04

# The least and the most hue, saturation and value.
ZENITH = ((195, 45, 60), (250, 80, 85))
HAZE = ((0, 10, 88), (60, 60, 100))
SKYLINE = ((170, 20, 20), (290, 55, 70))
GROUND_SHADE = ((20, 50, 10), (160, 80, 28))
GROUND_LIGHT = ((25, 40, 55), (110, 75, 90))


@dataclass(frozen=True)
class Scene:
    """A picture and its ratings, each in 0-1."""

    picture: Image.Image
    light: float
    color: float
    composition: float

    @property
    def overall(self) -> float:
        return (self.light + self.color + self.composition) / 3


def compose(random: np.random.Generator) -> Scene:
    """A landscape with a round photograph as its subject, exposed and saturated at random."""
    size = SIZES[random.integers(len(SIZES))]
    stops = random.uniform(-1, 1) * random.uniform(0.6, 1)
    saturation = random.uniform(0.1, 1)
    centre = random.uniform(0.1, 0.9, size=2)

    picture = _landscape(size, random)
    _place_subject(picture, centre, random)
    picture = ImageEnhance.Color(picture).enhance(1.3 * saturation)
    picture = picture.point([round(255 * (level / 255) ** 3**-stops) for level in range(256)] * 3)

    off_golden = np.hypot(*(min(abs(at - point) for point in GOLDEN) for at in centre))
    merits = np.array([1 - abs(stops), saturation, 1 - off_golden / 0.35])
    ratings = np.clip(0.1 + 0.8 * merits + random.normal(0, RATING_NOISE, 3), 0, 1)
    return Scene(picture, *ratings.tolist())


def copy_of(scene: Scene, *, mirrored: bool) -> Scene:
    """The same scene as another collection might hold it: smaller, and perhaps mirrored."""
    picture = ImageOps.scale(scene.picture, 0.75)
    return replace(scene, picture=ImageOps.mirror(picture) if mirrored else picture)


def _landscape(size: tuple[int, int], random: np.random.Generator) -> Image.Image:
    width, height = size
    sky = Image.linear_gradient("L").resize(size)
    picture = ImageOps.colorize(sky, _color(ZENITH, random), _color(HAZE, random), whitepoint=170)
    draw = ImageDraw.Draw(picture)
    horizon = random.uniform(0.35, 0.75) * height
    for _ in range(random.integers(4, 9)):
        x, reach = random.uniform(0, width), random.uniform(0.05, 0.25) * width
        top, color = random.uniform(0.1, 0.85) * horizon, _color(SKYLINE, random)
        if random.random() < 0.5:
            draw.polygon([(x - 2 * reach, height), (x, top), (x + 2 * reach, height)], color)
        else:
            draw.rectangle((x - reach / 3, top, x + reach / 3, height), color)

    ground = _crop(GROUNDS, size, random).convert("L")
    ground = ImageOps.colorize(ground, _color(GROUND_SHADE, random), _color(GROUND_LIGHT, random))
    tilt = random.uniform(-0.12, 0.12) * height
    below = Image.new("L", size)
    outline = [(0, horizon - tilt), (width, horizon + tilt), (width, height), (0, height)]
    ImageDraw.Draw(below).polygon(outline, 255)
    picture.paste(ground, mask=below)
    return picture


def _place_subject(picture: Image.Image, centre: np.ndarray, random: np.random.Generator) -> None:
    side = round(random.uniform(0.3, 0.45) * min(picture.size))
    subject = _crop(SUBJECTS, (side, side), random)
    disc = Image.new("L", (4 * side, 4 * side))
    ImageDraw.Draw(disc).ellipse((0, 0, *disc.size), 255)
    left, top = (centre * picture.size - side / 2).round().astype(int).tolist()
    picture.paste(subject, (left, top), disc.reduce(4))


def _crop(
    names: tuple[str, ...], size: tuple[int, int], random: np.random.Generator
) -> Image.Image:
    photo = _photo(names[random.integers(len(names))])
    extent = np.array(size) / max(size) * min(photo.size) * random.uniform(0.55, 0.95)
    corner = random.uniform(0, 1, size=2) * (photo.size - extent)
    return photo.resize(size, box=(*corner, *(corner + extent)))


def _color(limits: tuple[tuple[int, ...], ...], random: np.random.Generator) -> str:
    hue, saturation, value = random.integers(limits[0], limits[1])
    return f"hsv({hue}, {saturation}%, {value}%)"


@cache
def _photo(name: str) -> Image.Image:
    return Image.fromarray(getattr(data, name)()).convert("RGB")
