"""The clearest large circle of a photo."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from feature_extractors.edges import Edges, find_edges, ramp
from feature_extractors.photo import Photo

SMALLEST, LARGEST = 0.1, 0.6  # radius, as a share of the short side
FEWEST_PIXELS = 6  # of radius: any speck is round below this
CELL = 2.0  # pixels per cell of the votes for a centre
CANDIDATES = 4
SECTORS = 36
ALIGNED = math.cos(math.radians(25))  # a point turned further from the centre is on no circle
LEAST_SEEN, WHOLE = 0.45, 0.8  # share of the circumference, at strength 0 and 1


class Circle(NamedTuple):
    """The centre is x + iy in thumbnail pixels from the middle of the frame."""

    centre: complex
    radius: float
    strength: float  # 0-1


def find_circle(photo: Photo) -> Circle | None:
    edges = photo.derived(find_edges)
    short = min(edges.width, edges.height)
    smallest, largest = max(SMALLEST * short, FEWEST_PIXELS), LARGEST * short
    if smallest >= largest:
        return None
    votes = cv2.blur(_vote(edges, smallest, largest), (3, 3))
    peaks = np.flatnonzero((votes == cv2.dilate(votes, np.ones((5, 5)))) & (votes > 0))
    circles = []
    for peak in peaks[np.argsort(-votes.flat[peaks])[:CANDIDATES]].tolist():
        row, column = divmod(peak, votes.shape[1])
        guess = complex(column - votes.shape[1] // 2, row - votes.shape[0] // 2) * CELL
        centre, radius, seen = _fit(edges, guess, smallest, largest)
        large_enough = ramp(radius / smallest, 0.95, 1.1)
        circles.append(Circle(centre, radius, ramp(seen, LEAST_SEEN, WHOLE) * large_enough))
    return max((c for c in circles if c.strength), key=lambda c: c.strength, default=None)


@njit(cache=True, nogil=True, fastmath=True)
def _vote(edges: Edges, smallest: float, largest: float) -> np.ndarray:
    """Each point votes for the centres that lie along its normal."""
    half_width, half_height = int(edges.width / CELL / 2), int(edges.height / CELL / 2)
    votes = np.zeros((2 * half_height + 1, 2 * half_width + 1), np.float32)
    for i in range(len(edges.x)):
        x, y = edges.x[i] / CELL + half_width + 0.5, edges.y[i] / CELL + half_height + 0.5
        for sign in (-1, 1):
            dx, dy = sign * edges.normal_x[i], sign * edges.normal_y[i]
            for radius in range(int(smallest / CELL), int(largest / CELL) + 1):
                column, row = x + dx * radius, y + dy * radius
                if not (0 <= column < votes.shape[1] and 0 <= row < votes.shape[0]):
                    break
                votes[int(row), int(column)] += edges.weight[i]
    return votes


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fit(
    edges: Edges, centre: complex, smallest: float, largest: float
) -> tuple[complex, float, float]:
    """The best circle about a guessed centre, and the share of it that can be seen."""
    distance, facing = _around(edges, centre)
    rings = np.zeros(int(largest) + 3)
    for i in range(len(distance)):
        if distance[i] < largest:
            rings[int(distance[i] + 0.5)] += facing[i]
    radius, fullest = smallest, 0.0
    for ring in range(int(smallest), int(largest) + 1):
        share = (rings[ring - 1] + rings[ring] + rings[ring + 1]) / ring**0.7
        if share > fullest:
            radius, fullest = ring, share
    for _ in range(4):
        total, pull, grow = 1e-9, 0j, 0.0
        for i in range(len(distance)):
            miss = distance[i] - radius
            if abs(miss) < 2 * _reach(radius) and facing[i] > 0:
                total += facing[i]
                grow += facing[i] * miss
                pull += facing[i] * miss * (complex(edges.x[i], edges.y[i]) - centre) / distance[i]
        centre, radius = centre + 1.5 * pull / total, radius + grow / total
        distance, facing = _around(edges, centre)
    sectors = np.zeros(SECTORS)
    for i in range(len(distance)):
        support = facing[i] * ramp(abs(distance[i] - radius) / _reach(radius), 1.5, 0.75)
        if support > 0:
            angle = math.atan2(edges.y[i] - centre.imag, edges.x[i] - centre.real)
            sectors[int((angle / math.tau + 1) * SECTORS) % SECTORS] += support
    full_sector = 0.7 * math.tau * radius / SECTORS
    seen = 0.0
    for support in sectors:
        seen += min(1.0, support / full_sector)
    return centre, radius, seen / SECTORS


@njit(cache=True, nogil=True, fastmath=True)
def _reach(radius: float) -> float:
    return 0.7 + 0.03 * radius


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _around(edges: Edges, centre: complex) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance from `centre`, and its weight if it faces it."""
    distance, facing = np.empty_like(edges.x), np.empty_like(edges.x)
    x, y = np.float32(centre.real), np.float32(centre.imag)
    for i in range(len(distance)):
        dx, dy = edges.x[i] - x, edges.y[i] - y
        distance[i] = np.sqrt(dx * dx + dy * dy + np.float32(1e-6))
        aligned = abs(dx * edges.normal_x[i] + dy * edges.normal_y[i]) / distance[i]
        facing[i] = edges.weight[i] * ramp(aligned, ALIGNED, (ALIGNED + 2) / 3)
    return distance, facing
