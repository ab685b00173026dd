"""The edits that make copies of a photo, and pictures that look like copies but are none."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

Edit = Callable[[Image.Image, np.random.Generator], Image.Image]

MOST_TRIM = 0.05


def resized(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return ImageOps.scale(image, random.uniform(128, 1000) / max(image.size))


def recompressed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(random.integers(15, 70)))
    return Image.open(file)


def squashed(image: Image.Image, _: np.random.Generator) -> Image.Image:
    return image.resize((256, 256))


def mirrored(image: Image.Image, _: np.random.Generator) -> Image.Image:
    return ImageOps.mirror(image)


def brightened(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(random.uniform(1.1, 1.4))


def gamma_changed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    gamma = random.uniform(0.6, 1.5)
    return image.point([round(255 * (level / 255) ** gamma) for level in range(256)] * 3)


def trimmed_at_random(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return _trimmed(image, random.uniform(0, MOST_TRIM, 4))


def trimmed_all_round(image: Image.Image, _: np.random.Generator) -> Image.Image:
    return _trimmed(image, np.full(4, MOST_TRIM))


def trimmed_at_a_corner(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return _trimmed(image, np.roll([MOST_TRIM, MOST_TRIM, 0, 0], random.integers(4)))


def all_at_once(image: Image.Image, random: np.random.Generator) -> Image.Image:
    for edit in (trimmed_at_random, brightened, mirrored, squashed, recompressed):
        image = edit(image, random)
    return image


def _trimmed(image: Image.Image, shares: np.ndarray) -> Image.Image:
    return ImageOps.crop(image, tuple(np.round(shares * (image.size * 2)).astype(int).tolist()))


EDITS: tuple[Edit, ...] = (
    resized,
    recompressed,
    squashed,
    mirrored,
    brightened,
    gamma_changed,
    trimmed_at_random,
    trimmed_all_round,
    trimmed_at_a_corner,
    all_at_once,
)


def nearly_blank(random: np.random.Generator) -> Image.Image:
    """A flat colour, a gradient or a vignette; perhaps noisy; perhaps with a dot, line or word."""
    down, across = np.mgrid[-1:1:192j, -1:1:256j]
    shading = (0 * down, down, across, down + across, down**2 + across**2)[random.integers(5)]
    pixels = random.uniform(0, 255, 3) + random.uniform(-60, 60) * shading[..., None]
    pixels += random.normal(0, random.choice([0, 1, 3, 10]), pixels.shape)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    pen, ink = ImageDraw.Draw(image), tuple(random.integers(256, size=3).tolist())
    x, y = random.uniform(40, 150, 2).tolist()
    match random.integers(4):
        case 0:
            pen.circle((x, y), random.uniform(2, 15), ink)
        case 1:
            pen.line((0, y, 256, y), ink, width=int(random.integers(1, 4)))
        case 2:
            pen.text((x, y), str(random.integers(10**6)), ink)
    return recompressed(image, random) if random.integers(2) else image
