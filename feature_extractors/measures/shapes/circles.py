"""The clearest large circle of a photo."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from feature_extractors.images.photo import Photo
from feature_extractors.jit import kernel
from feature_extractors.measures.shapes.edges import (
    NORMAL_X,
    NORMAL_Y,
    SLOPE,
    WEIGHT,
    X,
    Y,
    bold_edges,
    highest_peaks,
    ramp,
    thumbnail_size,
)

SMALLEST, LARGEST = 0.1, 0.55  # radius, as a share of the short side
FEWEST_PIXELS = 8.0  # of radius: below this any speck is round
CELL = 3.0  # pixels per cell of the votes for a centre
CANDIDATES = 8
WORTH_FITTING = 0.2  # share of a ring that is filled before its centre is refined
SECTORS = 36
# A point's angle to the radius, at which its support is 1 and 0.
FACING, ASKEW = math.cos(math.radians(12)), math.cos(math.radians(24))
BOLDNESS = (1.2, 1.8)  # stricter than for lines: a small circle takes few points to fake
SEEN = (0.48, 0.8)  # share of the circumference, at strength 0 and 1


class Circle(NamedTuple):
    centre: complex  # x + iy, in thumbnail pixels from the middle of the frame
    radius: float
    strength: float  # 0-1


def find_circle(photo: Photo) -> Circle | None:
    width, height = thumbnail_size(photo)
    smallest = max(SMALLEST * min(width, height), FEWEST_PIXELS)
    largest = LARGEST * min(width, height)
    if smallest >= largest:
        return None
    points = bold_edges(photo, *BOLDNESS)
    middle_x, middle_y = int(width / CELL / 2), int(height / CELL / 2)
    votes = _vote(points, middle_x, middle_y, smallest, largest)
    # Texture raises the votes of a whole region; a circle raises those of one spot.
    spots = cv2.GaussianBlur(votes, (3, 3), 0) - cv2.blur(votes, (9, 9))
    rows, columns = highest_peaks(spots, CANDIDATES, least=1)
    circles = []
    for guess in ((columns - middle_x + 1j * (rows - middle_y)) * CELL).tolist():
        centre, radius, seen = _fit(points, guess, smallest, largest)
        strength = ramp(seen, *SEEN) * ramp(radius / smallest, 0.95, 1.1)
        if strength:
            circles.append(Circle(centre, radius, strength))
    return max(circles, key=lambda circle: (circle.strength, circle.radius), default=None)


@kernel
def _vote(
    points: np.ndarray, middle_x: int, middle_y: int, smallest: float, largest: float
) -> np.ndarray:
    """Each point votes for the centres that lie along its normal."""
    margin = int(largest / CELL) + 2  # room for votes outside the frame, which saves a test each
    height, width = 2 * (middle_y + margin) + 1, 2 * (middle_x + margin) + 1
    votes = np.zeros(height * width, np.float32)
    cells = np.empty(points.shape[1], np.uint32)
    origin_x, origin_y = np.float32(width / 2), np.float32(height / 2)
    for step in range(-int(largest / CELL), int(largest / CELL) + 1):
        if abs(step) < int(smallest / CELL):
            continue
        reach, per_pixel = np.float32(step), np.float32(1 / CELL)
        for i in range(len(cells)):
            column = np.int32(points[X, i] * per_pixel + points[NORMAL_X, i] * reach + origin_x)
            row = np.int32(points[Y, i] * per_pixel + points[NORMAL_Y, i] * reach + origin_y)
            cells[i] = row * width + column
        for i in range(len(cells)):
            votes[cells[i]] += points[WEIGHT, i] * points[SLOPE, i]
    return votes.reshape(height, width)[margin:-margin, margin:-margin]


@kernel
def _fit(
    points: np.ndarray, centre: complex, smallest: float, largest: float
) -> tuple[complex, float, float]:
    """The best circle about a guessed centre, and the share of it that can be seen."""
    distance, facing = _around(points, centre)
    radius, fill = _fullest_ring(distance, facing, smallest, largest)
    if fill < WORTH_FITTING:
        return centre, radius, 0.0
    for _ in range(4):
        total, pull, grow = 1e-9, 0j, 0.0
        for i in range(len(distance)):
            miss = distance[i] - radius
            if (abs(miss) < 2 * _tolerance(radius)) & (facing[i] > 0):
                total, grow = total + facing[i], grow + facing[i] * miss
                outward = complex(points[X, i], points[Y, i]) - centre
                pull += outward * (facing[i] * miss / distance[i])
        centre, radius = centre + pull * (1.5 / total), radius + grow / total
        distance, facing = _around(points, centre)
    sectors = np.zeros(SECTORS)
    for i in range(len(distance)):
        miss = abs(distance[i] - radius) / _tolerance(radius)
        if (miss < 1.5) & (facing[i] > 0):
            turn = math.atan2(points[Y, i] - centre.imag, points[X, i] - centre.real) / math.tau
            sectors[int((turn + 1) * SECTORS) % SECTORS] += facing[i] * ramp(miss, 1.5, 0.75)
    seen = 0.0
    for support in sectors:
        seen += min(1.0, support / (0.7 * math.tau * radius / SECTORS)) / SECTORS
    return centre, radius, seen


@kernel
def _fullest_ring(
    distance: np.ndarray, facing: np.ndarray, smallest: float, largest: float
) -> tuple[float, float]:
    """The likeliest radius, and the support per pixel of its circumference."""
    rings = np.zeros(int(largest) + 3)
    for i in range(len(distance)):
        if (facing[i] > 0) & (distance[i] < largest):
            rings[int(distance[i] + 0.5)] += facing[i]
    radius, fullest = smallest, 0.0
    for ring in range(int(smallest), int(largest) + 1):
        # Short of dividing by the circumference: small rings fill by chance more easily.
        fill = (rings[ring - 1] + rings[ring] + rings[ring + 1]) / ring**0.7
        if fill > fullest:
            radius, fullest = ring, fill
    return radius, fullest * radius**0.7 / (math.tau * radius)


@kernel
def _tolerance(radius: float) -> float:
    return 0.7 + 0.03 * radius


@kernel
def _around(points: np.ndarray, centre: complex) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance from `centre`, and its weight so far as it faces it."""
    distance, facing = np.empty(points.shape[1], np.float32), np.empty(points.shape[1], np.float32)
    x, y = np.float32(centre.real), np.float32(centre.imag)
    for i in range(len(distance)):
        dx, dy = points[X, i] - x, points[Y, i] - y
        distance[i] = np.sqrt(dx * dx + dy * dy + np.float32(1e-6))
        aligned = abs(dx * points[NORMAL_X, i] + dy * points[NORMAL_Y, i]) / distance[i]
        facing[i] = points[WEIGHT, i] * ramp(aligned, ASKEW, FACING)
    return distance, facing
