"""The edge points that stand out from the texture around them, to fit lines and circles to."""

from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from feature_extractors.photo import Photo
from feature_extractors.scaling import size_within

# Every photo is judged at this many pixels, so that its size changes neither result nor cost.
THUMBNAIL_PIXELS = 160 * 160
BLUR = 1.0
SURROUND = 33  # side of the square whose texture an edge has to beat
FAINTEST = 1.5  # levels per pixel: what counts as texture even in a clear sky
HIDDEN, PLAIN = 1.3, 2.1  # an edge's slope over its surround's, at weight 0 and at weight 1


class Edges(NamedTuple):
    """Points in thumbnail pixels from the middle of the frame, y downwards."""

    x: np.ndarray
    y: np.ndarray
    normal_x: np.ndarray
    normal_y: np.ndarray
    weight: np.ndarray  # 0-1
    slope: np.ndarray  # levels per pixel
    width: int
    height: int


def thumbnail(photo: Photo) -> np.ndarray:
    return photo.resized(*size_within(photo, THUMBNAIL_PIXELS))


def gradient_tensor(photo: Photo) -> np.ndarray:
    """Height x width x (xx, xy, yy, slope): the colour structure tensor (Di Zenzo 1986)."""
    return _tensor(cv2.GaussianBlur(thumbnail(photo).astype(np.float32), (5, 5), BLUR))


def find_edges(photo: Photo) -> Edges:
    tensor = photo.derived(gradient_tensor)
    points = _ridge_points(tensor, cv2.blur(tensor, (SURROUND, SURROUND)))
    x, y, normal_x, normal_y, weight, slope = np.ascontiguousarray(points.T)
    return Edges(x, y, normal_x, normal_y, weight, slope, tensor.shape[1], tensor.shape[0])


@njit(cache=True, nogil=True, fastmath=True)
def ramp(value: float, zero: float, one: float) -> float:
    """0 at `zero`, 1 at `one`, linear between and level beyond."""
    return min(1.0, max(0.0, (value - zero) / (one - zero)))


@njit(cache=True, nogil=True, fastmath=True)
def _tensor(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[:2]
    tensor = np.zeros((height, width, 4), np.float32)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            xx = xy = yy = np.float32(0)
            for channel in range(3):
                dx = pixels[y, x + 1, channel] - pixels[y, x - 1, channel]
                dy = pixels[y + 1, x, channel] - pixels[y - 1, x, channel]
                xx += dx * dx
                xy += dx * dy
                yy += dy * dy
            scale = np.float32(1 / 12)  # three channels, differences over two pixels
            tensor[y, x, 0], tensor[y, x, 1], tensor[y, x, 2] = xx * scale, xy * scale, yy * scale
            tensor[y, x, 3] = np.sqrt((xx + yy) * scale)
    return tensor


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _ridge_points(tensor: np.ndarray, surround: np.ndarray) -> np.ndarray:
    """A row (x, y, normal x, normal y, weight, slope) wherever the slope peaks across an edge."""
    height, width = tensor.shape[:2]
    points = np.empty((height * width, 6), np.float32)
    count = 0
    for y in range(2, height - 2):
        for x in range(2, width - 2):
            xx, xy, yy = tensor[y, x, 0], tensor[y, x, 1], tensor[y, x, 2]
            slope = tensor[y, x, 3]
            step_x = int(xx > yy)
            step_y = 1 - step_x
            before, after = tensor[y - step_y, x - step_x, 3], tensor[y + step_y, x + step_x, 3]
            if (slope < FAINTEST * HIDDEN) | (slope <= before) | (slope < after):
                continue
            largest = (xx + yy + np.sqrt((xx - yy) ** 2 + 4 * xy * xy)) / 2
            nx, ny = (largest - yy, xy) if step_x else (xy, largest - xx)
            length = np.sqrt(nx * nx + ny * ny) + 1e-9
            nx, ny = nx / length, ny / length
            # Only texture that runs the same way competes: stripes hide one another.
            around = surround[y, x]
            texture = nx * nx * around[0] + 2 * nx * ny * around[1] + ny * ny * around[2]
            weight = ramp(slope / np.sqrt(texture + FAINTEST**2), HIDDEN, PLAIN)
            if weight > 0:
                shift = (after - before) / (2 * (2 * slope - before - after))
                points[count, 0] = x + shift * step_x - (width - 1) / 2
                points[count, 1] = y + shift * step_y - (height - 1) / 2
                points[count, 2], points[count, 3] = nx, ny
                points[count, 4], points[count, 5] = weight, slope
                count += 1
    return points[:count]
