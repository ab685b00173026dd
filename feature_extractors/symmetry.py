"""How nearly a photo mirrors itself about an axis through its middle."""

import cv2
import numpy as np

from feature_extractors.edges import ramp, thumbnail
from feature_extractors.photo import Photo

SIDE = 64
FARTHEST = 0.15
FAINTEST = 2.0


def mirror_symmetry(photo: Photo) -> float:
    small = cv2.resize(thumbnail(photo), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)
    return max(_about_vertical(small), _about_vertical(small.transpose(1, 0, 2)))


def _about_vertical(pixels: np.ndarray) -> float:
    # Changes across the axis only: a horizon mirrors itself about any vertical line.
    slopes = np.diff(pixels, axis=1).transpose(1, 0, 2).reshape(SIDE - 1, -1)
    products = slopes @ slopes.T
    energy = products.diagonal() + FAINTEST**2 * slopes.shape[1] / 4
    best = 0.0
    for shift in range(-int(2 * FARTHEST * SIDE), int(2 * FARTHEST * SIDE) + 1):
        overlap = energy[shift:] if shift >= 0 else energy[:shift]
        match = -np.trace(products[::-1], shift) / overlap.sum()
        best = max(best, ramp(match, 0.3, 0.7) * ramp(abs(shift) / 2 / SIDE, FARTHEST, 0))
    return best
