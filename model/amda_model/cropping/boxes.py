"""Boxes, as rows of (left, top, right, bottom) in shares of the photo's width and height."""

import cv2
import numpy as np

MARGINS = np.array([0, 0.04, 0.08, 0.13, 0.2, 0.3])  # what a free crop may take off each side
LEAST_AREA = 0.3
SCALES = (1, 0.96, 0.92, 0.88, 0.84, 0.78, 0.7, 0.6, 0.5)  # of the largest box of a given shape
STEPS = 11  # positions along each axis
SLACK = 1e-6


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: np.ndarray) -> np.ndarray:
    width, height = np.moveaxis(sizes(boxes), -1, 0)
    return width * height


def overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union."""
    corners = np.maximum(boxes[..., :2], others[..., :2])
    shared = (np.minimum(boxes[..., 2:], others[..., 2:]) - corners).clip(0).prod(axis=-1)
    return shared / (areas(boxes) + areas(others) - shared)


def contain(boxes: np.ndarray, inner: np.ndarray) -> np.ndarray:
    return ((boxes - inner) * [1, 1, -1, -1] <= SLACK).all(axis=1)


def free_boxes() -> np.ndarray:
    boxes = _grid(MARGINS, MARGINS, 1 - MARGINS, 1 - MARGINS)
    return boxes[areas(boxes) >= LEAST_AREA]


def shaped_boxes(ratio: float, subject: np.ndarray | None) -> np.ndarray:
    """Boxes whose width over height, in shares, is `ratio`: a grid, and those round `subject`."""
    largest = np.array([ratio, 1]) / max(ratio, 1)
    found = []
    for scale in SCALES:
        size = largest * scale
        places = np.linspace([0, 0], 1 - size, STEPS)
        if subject is not None:  # The grid alone may step over the only place that holds it all.
            places = np.vstack([places, ((subject[:2] + subject[2:] - size) / 2).clip(0, 1 - size)])
        corners = _grid(*map(np.unique, places.T))
        found.append(np.hstack([corners, corners + size]))
    return np.vstack(found)


def sums_within(grid: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A square map's integral over each box, the photo's area being 1; a column per channel."""
    side = len(grid)
    integral = cv2.integral(grid, sdepth=cv2.CV_32F) / side**2
    left, top, right, bottom = (boxes.T * side).astype(np.float32)
    across, down = np.stack([left, right, left, right]), np.stack([top, bottom, bottom, top])
    corners = cv2.remap(integral, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return (corners[0] + corners[1] - corners[2] - corners[3]).T


def in_pixels(box: np.ndarray, width: int, height: int, aspect: float | None) -> list[int]:
    """x, y, width and height: inside the photo, never empty, and as near `aspect` as can be."""
    whole = np.array([width, height])
    size = np.round(sizes(box) * whole).clip(1, whole)
    if aspect is not None:  # The longer side follows the shorter, which rounding changes most.
        wanted = [size[1] * aspect, size[1]] if aspect > 1 else [size[0], size[0] / aspect]
        size = np.round(wanted).clip(1, whole)
    corner = np.round(((box[:2] + box[2:]) * whole - size) / 2).clip(0, whole - size)
    return [int(value) for value in (*corner, *size)]


def _grid(*axes: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
