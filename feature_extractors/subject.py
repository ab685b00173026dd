"""Where the subject of a photo is."""

import cv2
import numpy as np

from feature_extractors.photo import Photo

SIDE = 32


def subject_map(photo: Photo) -> np.ndarray:
    """A small square grid over the whole photo: 0-1, how surely each cell shows the subject."""
    lab = cv2.cvtColor(photo.resized(SIDE, SIDE), cv2.COLOR_RGB2LAB).astype(np.float32)
    borders = np.array([side.mean(0) for side in (lab[0], lab[-1], lab[:, 0], lab[:, -1])])
    unlike_borders = np.linalg.norm(lab[:, :, None] - borders, axis=-1).min(-1)
    return (cv2.blur(unlike_borders, (3, 3)) / (unlike_borders.max() + 1)) ** 2


def subject_centre(subject: np.ndarray) -> tuple[float, float]:
    """The centroid of a subject map, as shares of width and height; the middle if it is empty."""
    moments = cv2.moments(subject + np.float32(1e-6))
    height, width = subject.shape
    x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    return (x + 0.5) / width, (y + 0.5) / height
