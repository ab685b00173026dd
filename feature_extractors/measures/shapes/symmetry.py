"""How nearly a photo mirrors itself about an upright or level axis through its middle."""

from typing import NamedTuple

import cv2
import numpy as np

from feature_extractors.images.photo import Photo
from feature_extractors.measures.shapes.edges import soft_thumbnail

ACROSS, ALONG = 72, 32  # samples across the axis and along it
MOUNT = 0.05  # left out on each side, where an added border would mirror itself
FARTHEST = 0.15  # share of the frame between the axis and the middle, at which the score is 0
TEXTURE = 1.8  # slopes are judged by what they have above this many times their mean
FAINTEST = 0.3  # levels: so that two halves with nothing in them are no match
MATCH = (0.36, 0.68)  # correlation of the halves, at score 0 and 1

# Rows i and j of the slopes are twins about the axis numbered i + j.
_ROWS = np.arange(ACROSS - 2)
_AXIS_OF_TWINS = np.add.outer(_ROWS, _ROWS).ravel()
_OFFSETS = np.arange(-_ROWS[-1], _ROWS[-1] + 1) / 2 / ACROSS * (1 - 2 * MOUNT)
_CENTRAL = np.maximum(0, 1 - np.abs(_OFFSETS) / FARTHEST)


class Mirror(NamedTuple):
    strength: float  # 0-1
    offset: float  # of the axis from the middle, as a share of the frame
    upright: bool


def find_mirror(photo: Photo) -> Mirror:
    pixels = photo.derived(soft_thumbnail)
    top, left = (int(side * MOUNT) for side in pixels.shape[:2])
    pixels = pixels[top : -top or None, left : -left or None]
    columns = cv2.transpose(cv2.resize(pixels, (ACROSS, 2 * ALONG)))
    rows = cv2.resize(pixels, (2 * ALONG, ACROSS))
    return max(_best_axis(columns, upright=True), _best_axis(rows, upright=False))


def _best_axis(rows: np.ndarray, upright: bool) -> Mirror:
    slopes = _bold_slopes(rows)
    products = cv2.mulTransposed(slopes, aTa=False)  # BLAS would wake its threads for this
    energy = products.diagonal() + FAINTEST**2 * slopes.shape[1]
    # A mirror reverses a slope.
    match = -np.bincount(_AXIS_OF_TWINS, products.ravel()) / np.convolve(energy, [1] * len(energy))
    scores = np.interp(match, MATCH, (0, 1)) * _CENTRAL
    return Mirror(float(scores.max()), float(_OFFSETS[scores.argmax()]), upright)


def _bold_slopes(rows: np.ndarray) -> np.ndarray:
    rows = cv2.resize(rows, (ALONG, ACROSS)).reshape(ACROSS, -1)
    # Only slopes across the axis: a horizon mirrors itself about any upright line.
    slopes = rows[2:] - rows[:-2]
    texture = TEXTURE * cv2.norm(slopes, cv2.NORM_L1) / slopes.size
    return slopes - slopes.clip(-texture, texture)
