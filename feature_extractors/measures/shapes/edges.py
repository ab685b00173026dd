"""The edge points that stand out from the texture around them, to fit lines and circles to."""

import cv2
import numpy as np
from numba.extending import register_jitable

from feature_extractors.images.photo import Photo
from feature_extractors.images.scaling import size_within
from feature_extractors.jit import kernel

# Every photo is judged at this many pixels, so that its size changes neither result nor cost.
THUMBNAIL_PIXELS = 192 * 192
SURROUND = 39  # side of the square whose texture an edge has to beat
COARSE = 3  # the surround is worked out on a grid this many times coarser
FAINTEST = 1.5  # levels per pixel: what counts as texture even in a clear sky

# The rows of the edge points. Positions are in thumbnail pixels from the middle, y downwards;
# the slope is in levels per pixel, and the weight starts as its ratio to the surround's.
X, Y, NORMAL_X, NORMAL_Y, WEIGHT, SLOPE = range(6)


@register_jitable(error_model="numpy")
def ramp(value: float, zero: float, one: float) -> float:
    """0 at `zero`, 1 at `one`, linear between and level beyond."""
    return min(1.0, max(0.0, (value - zero) / (one - zero)))


def thumbnail_size(photo: Photo) -> tuple[int, int]:
    return size_within(photo, THUMBNAIL_PIXELS)


def soft_thumbnail(photo: Photo) -> np.ndarray:
    return cv2.GaussianBlur(photo.resized(*thumbnail_size(photo)).astype(np.float32), (5, 5), 1)


def bold_edges(photo: Photo, hidden: float, plain: float) -> np.ndarray:
    """The edge points, weighted from 0 at `hidden` times their surround's slope to 1 at `plain`."""
    points = photo.derived(find_edges)
    points = points.compress(points[WEIGHT] > hidden, axis=1)
    points[WEIGHT] = np.minimum((points[WEIGHT] - hidden) / (plain - hidden), 1)
    return points


def find_edges(photo: Photo) -> np.ndarray:
    """A column for each point at which the slope peaks across an edge."""
    width, height = thumbnail_size(photo)
    tensor = _structure_tensor(photo.derived(soft_thumbnail))
    grid = (width // COARSE + 1, height // COARSE + 1)
    window = (SURROUND // COARSE,) * 2
    surround = np.array([cv2.blur(cv2.resize(plane, grid), window) for plane in tensor[:3]])
    return _edge_points(tensor, surround, _ridges(tensor))


@kernel
def _structure_tensor(pixels: np.ndarray) -> np.ndarray:
    """The planes xx, xy and yy of the colour gradient (Di Zenzo 1986), and their trace."""
    height, width = pixels.shape[:2]
    tensor = np.zeros((4, height, width), np.float32)
    flat, planes = pixels.reshape(height, 3 * width), tensor.reshape(4 * height, width)
    scale = np.float32(1 / 12)  # three channels, differences over two pixels
    for y in range(1, height - 1):
        left, right, above, below = flat[y], flat[y, 6:], flat[y - 1, 3:], flat[y + 1, 3:]
        for x in range(width - 2):
            xx = xy = yy = np.float32(0)
            for channel in range(3):
                at = 3 * x + channel
                dx, dy = right[at] - left[at], below[at] - above[at]
                xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
            planes[y, x + 1] = xx * scale
            planes[height + y, x + 1] = xy * scale
            planes[2 * height + y, x + 1] = yy * scale
            planes[3 * height + y, x + 1] = (xx + yy) * scale
    return tensor


@kernel
def _ridges(tensor: np.ndarray) -> np.ndarray:
    """Where the slope is steeper than on either side, as rows (y, x)."""
    xx, yy, energy = tensor[0], tensor[2], tensor[3]
    height, width = energy.shape
    found, count = np.empty((height * width, 2), np.int32), 0
    peak = np.empty(width, np.uint8)
    for y in range(2, height - 2):
        # No branches: the first loop vectorises, and the second is never mispredicted.
        for x in range(width - 4):
            here, upright = energy[y, x + 2], xx[y, x + 2] > yy[y, x + 2]
            across = (here > energy[y, x + 1]) & (here >= energy[y, x + 3])
            down = (here > energy[y - 1, x + 2]) & (here >= energy[y + 1, x + 2])
            peak[x] = (here > FAINTEST**2) & (upright & across | ~upright & down)
        for x in range(width - 4):
            found[count, 0], found[count, 1] = y, x + 2
            count += peak[x]
    return found[:count]


@kernel
def _edge_points(tensor: np.ndarray, surround: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    height, width = tensor.shape[1:]
    rows_per_y, columns_per_x = surround.shape[1] / height, surround.shape[2] / width
    points = np.empty((6, len(ridges)), np.float32)
    for i in range(len(ridges)):
        y, x = ridges[i, 0], ridges[i, 1]
        xx, xy, yy, energy = tensor[0, y, x], tensor[1, y, x], tensor[2, y, x], tensor[3, y, x]
        step_x, step_y = int(xx > yy), int(xx <= yy)
        major = (abs(xx - yy) + np.sqrt((xx - yy) ** 2 + 4 * xy * xy)) / 2 + 1e-6
        length = np.sqrt(major * major + xy * xy)
        nx, ny = (major * step_x + xy * step_y) / length, (major * step_y + xy * step_x) / length
        # Only texture that runs the same way competes, so stripes hide one another.
        around = surround[:, int((y + 0.5) * rows_per_y), int((x + 0.5) * columns_per_x)]
        texture = nx * nx * around[0] + 2 * nx * ny * around[1] + ny * ny * around[2]
        before, after = tensor[3, y - step_y, x - step_x], tensor[3, y + step_y, x + step_x]
        shift = (after - before) / (2 * ((energy - before) + (energy - after)) + 1e-6)
        points[X, i] = x + shift * step_x - (width - 1) / 2
        points[Y, i] = y + shift * step_y - (height - 1) / 2
        points[NORMAL_X, i], points[NORMAL_Y, i] = nx, ny
        points[WEIGHT, i] = np.sqrt(energy / (texture + FAINTEST**2))
        points[SLOPE, i] = np.sqrt(energy)
    return points


def highest_peaks(votes: np.ndarray, count: int, least: float) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of the highest local maxima of a Hough transform, highest first."""
    peaks = np.flatnonzero((votes == cv2.dilate(votes, np.ones((3, 3)))) & (votes > least))
    return np.divmod(peaks[np.argsort(-votes.ravel()[peaks])[:count]], votes.shape[1])
