"""ECSSD's photos and masks, the fifth that is set aside, and varied copies to train on."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from amda_core.errors import AmdaError
from feature_extractors.images.loader import load

PASTED_SHARE = 0.25
LEAST_KEPT = 0.6  # of the subject, in a crop


class Example(NamedTuple):
    pixels: np.ndarray
    mask: np.ndarray  # float32, 1 on the subject


def split_photos(folder: Path) -> tuple[list[Path], list[Path]]:
    """The photos to train on, and the fifth set aside, chosen by a hash of their names."""
    photos = sorted(
        (folder / "images").glob("*.jpg"), key=lambda p: hashlib.sha256(p.name.encode()).digest()
    )
    if not photos:
        raise AmdaError(f"There is no images/*.jpg in {folder}. Name ECSSD's folder.")
    return photos[len(photos) // 5 :], photos[: len(photos) // 5]


def read_example(photo: Path) -> Example:
    mask = load(photo.parents[1] / "masks" / f"{photo.stem}.png").pixels[..., 0]
    return Example(load(photo).pixels, (mask > 127).astype(np.float32))


def varied(example: Example, random: np.random.Generator) -> Example:
    """A copy with the subject elsewhere: ECSSD's are mostly large and in the middle."""
    move = _pasted if random.random() < PASTED_SHARE else _cropped
    pixels, mask = move(example, random)
    if random.random() < 0.5:
        pixels, mask = pixels[:, ::-1], mask[:, ::-1]
    return Example(_relit(np.ascontiguousarray(pixels), random), np.ascontiguousarray(mask))


def _cropped(example: Example, random: np.random.Generator) -> Example:
    size = np.array(example.mask.shape)
    while True:
        sides = np.minimum(size, (size * random.uniform(0.5, 1.15, 2)).astype(int))
        # Crops that hug a border push the subject furthest from the middle.
        top, left = ((size - sides) * random.beta(0.4, 0.4, 2)).astype(int)
        window = np.s_[top : top + sides[0], left : left + sides[1]]
        if example.mask[window].sum() >= LEAST_KEPT * example.mask.sum():
            return Example(example.pixels[window], example.mask[window])


def _pasted(example: Example, random: np.random.Generator) -> Example:
    """The subject, smaller, anywhere on a stretched piece of its own background."""
    pixels, mask = example
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    margins = (pixels[:y], pixels[y + height :], pixels[:, :x], pixels[:, x + width :])
    margin = max(margins, key=lambda piece: min(piece.shape[:2]))
    if min(margin.shape[:2]) < min(mask.shape) / 6:
        return _cropped(example, random)
    # Mirrored tiles keep the background as sharp as the subject.
    missing = [(0, whole - part) for whole, part in zip(pixels.shape, margin.shape, strict=True)]
    background = np.pad(margin, missing, mode="symmetric")
    scale = min(1.0, random.uniform(0.2, 0.6) / max(width / mask.shape[1], height / mask.shape[0]))
    size = (max(1, int(width * scale)), max(1, int(height * scale)))
    subject, outline = (
        cv2.resize(layer[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)
        for layer in example
    )
    top, left = random.integers(0, np.subtract(mask.shape, outline.shape) + 1)
    window = np.s_[top : top + size[1], left : left + size[0]]
    background[window] = cv2.blendLinear(subject, background[window], outline, 1 - outline)
    moved = np.zeros_like(mask)
    moved[window] = outline
    return Example(background, moved)


def _relit(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    saturation = 0.0 if random.random() < 0.08 else random.uniform(0.6, 1.3)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    gains = random.uniform(0.65, 1.2) * random.uniform(0.92, 1.08, (3, 1))
    return cv2.transform(pixels, np.asarray(gains * mix, np.float32))
