"""Which regions of a photo raise its scores, found by hiding each in turn."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from amda_core.progress import progress
from amda_model.scorer import Scorer
from feature_extractors.images.photo import Photo
from feature_extractors.images.scaling import size_within

CELLS = 8  # a side
SPREAD = 0.75  # of the veil over a cell, in cells
WORKING_PIXELS = 448 * 448  # twice the side that a backbone sees


def region_gains(scorer: Scorer, photo: Photo) -> dict[str, np.ndarray]:
    """For each label, a grid over the photo: how much the score drops when that cell is hidden."""
    pixels = photo.resized(*size_within(photo, WORKING_PIXELS))
    whole, *hidden = scorer.score_photos(_whole_then_veiled(pixels))
    return {
        label: whole[label] - np.reshape([scores[label] for scores in hidden], (CELLS, CELLS))
        for label in scorer.labels
    }


def _whole_then_veiled(pixels: np.ndarray) -> Iterator[Photo]:
    yield Photo(pixels)
    plain = np.full_like(pixels, pixels.mean(axis=(0, 1)).round())
    with progress("Hiding each region", CELLS * CELLS) as advance:
        for down, across in product(*map(_veils, pixels.shape[:2])):
            veil = np.minimum(1.5 * np.outer(down, across), 1)
            yield Photo(cv2.blendLinear(plain, pixels, veil, 1 - veil))
            advance(1)


def _veils(side: int) -> np.ndarray:
    """A bell curve round each cell. A veil with edges would add lines for the model to judge."""
    cells = (np.arange(side) + 0.5) / side * CELLS
    apart = cells - (np.arange(CELLS)[:, None] + 0.5)
    return np.exp(-0.5 * (apart / SPREAD) ** 2).astype(np.float32)
