"""The few dominant straight lines of a photo: horizons, edges of roads and buildings."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from feature_extractors.edges import Edges, find_edges, ramp
from feature_extractors.photo import Photo

ANGLES = 120  # of the Hough transform, over half a turn
BIN = 2.0  # pixels between its parallel lines
SPREAD = 5  # an edge point votes this many angles to either side of its own
CANDIDATES = 24
MOST_LINES = 8
REACH = 2.0  # pixels from a line at which a point stops supporting it
ALIGNED = math.cos(math.radians(25))  # likewise for the point's direction
WINDOW = 17  # pixels of line over which support is averaged, so that stray points add nothing
SHORTEST, FULL_LENGTH = 0.2, 0.5  # of the frame's mean side, at strength 0 and 1
SAME_LINE = 0.06  # of the frame's mean side


class Line(NamedTuple):
    """Ends are x + iy in thumbnail pixels from the middle of the frame."""

    start: complex
    end: complex
    strength: float  # 0-1

    @property
    def direction(self) -> complex:
        return (self.end - self.start) / abs(self.end - self.start)

    def distance(self, point: complex) -> float:
        """From the endless line."""
        return abs(((point - self.start) / self.direction).imag)


def find_lines(photo: Photo) -> list[Line]:
    """The dominant lines, strongest first."""
    edges = photo.derived(find_edges)
    side = math.sqrt(edges.width * edges.height)
    lines: list[Line] = []
    for length, start, end in sorted(_traces(edges), key=lambda trace: -trace[0]):
        line = Line(start, end, ramp(length / side, SHORTEST, FULL_LENGTH))
        if line.strength > 0 and not any(_repeats(line, kept, side) for kept in lines):
            lines.append(line)
    return lines[:MOST_LINES]


def _repeats(line: Line, kept: Line, side: float) -> bool:
    return max(kept.distance(line.start), kept.distance(line.end)) < SAME_LINE * side


def _traces(edges: Edges) -> list[tuple[float, complex, complex]]:
    votes = _vote(edges)
    peaks = np.flatnonzero((votes == cv2.dilate(votes, None)) & (votes > WINDOW / 2))
    best = peaks[np.argsort(-votes.flat[peaks])[:CANDIDATES]]
    angles, offsets = np.divmod(best, votes.shape[1])
    offsets = (offsets - votes.shape[1] // 2) * BIN
    return _trace_all(edges, angles * (math.pi / ANGLES), offsets)


@njit(cache=True, nogil=True, fastmath=True)
def _vote(edges: Edges) -> np.ndarray:
    """A Hough transform in which each point votes only near its own direction."""
    middle = int(math.hypot(edges.width, edges.height) / 2 / BIN) + 2
    votes = np.zeros((ANGLES, 2 * middle + 1), np.float32)
    angles = np.arange(ANGLES) * (math.pi / ANGLES)
    cosines, sines = np.cos(angles) / BIN, np.sin(angles) / BIN
    for i in range(len(edges.x)):
        own = round(math.atan2(edges.normal_y[i], edges.normal_x[i]) * ANGLES / math.pi)
        for turn in range(own - SPREAD, own + SPREAD + 1):
            angle = turn % ANGLES
            offset = edges.x[i] * cosines[angle] + edges.y[i] * sines[angle] + middle
            below = int(offset)
            votes[angle, below] += edges.weight[i] * (below + 1 - offset)
            votes[angle, below + 1] += edges.weight[i] * (offset - below)
    return votes


@njit(cache=True, nogil=True, fastmath=True)
def _trace_all(
    edges: Edges, angles: np.ndarray, offsets: np.ndarray
) -> list[tuple[float, complex, complex]]:
    traces = []
    for candidate in range(len(angles)):
        normal = complex(math.cos(angles[candidate]), math.sin(angles[candidate]))
        foot = normal * offsets[candidate]
        for _ in range(2):
            foot, normal = _refit(edges, foot, normal)
        traces.append(_trace(edges, foot, normal))
    return traces


@njit(cache=True, nogil=True, fastmath=True)
def _support(edges: Edges, foot: complex, normal: complex) -> np.ndarray:
    """How much each point speaks for the line through `foot`."""
    nx, ny = np.float32(normal.real), np.float32(normal.imag)
    offset = np.float32(foot.real * nx + foot.imag * ny)
    support = np.empty(len(edges.x), np.float32)
    for i in range(len(support)):
        near = ramp(abs(edges.x[i] * nx + edges.y[i] * ny - offset), REACH, REACH / 2)
        aligned = abs(edges.normal_x[i] * nx + edges.normal_y[i] * ny)
        support[i] = edges.weight[i] * near * ramp(aligned, ALIGNED, (ALIGNED + 2) / 3)
    return support


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _refit(edges: Edges, foot: complex, normal: complex) -> tuple[complex, complex]:
    """The least-squares line through the points that support this one."""
    support = _support(edges, foot, normal)
    total, mean, square = 1e-9, 0j, 0j
    for i in range(len(support)):
        if support[i] > 0:
            point = complex(edges.x[i], edges.y[i])
            total += support[i]
            mean += support[i] * point
            square += support[i] * point * point
    mean /= total
    spread = square / total - mean * mean  # its angle is twice the line's
    angle = math.atan2(spread.imag, spread.real) / 2
    return mean, complex(-math.sin(angle), math.cos(angle))


@njit(cache=True, nogil=True, fastmath=True)
def _trace(edges: Edges, foot: complex, normal: complex) -> tuple[float, complex, complex]:
    """Walk along a line: the length over which it can be seen, and where that starts and ends."""
    # An edge has one point per row or column, so the walk steps by rows or columns too.
    step = normal * 1j / max(abs(normal.real), abs(normal.imag))
    middle = max(edges.width, edges.height) + WINDOW
    seen = np.zeros(2 * middle + 1)
    support = _support(edges, foot, normal)
    for i in range(len(support)):
        if support[i] > 0:
            along = ((complex(edges.x[i], edges.y[i]) - foot) / step).real + middle
            below = int(along)
            seen[below] += support[i] * (below + 1 - along)
            seen[below + 1] += support[i] * (along - below)
    length, first, last, window = 0.0, 0, 1, 0.0
    for at in range(WINDOW, len(seen)):
        window += min(seen[at], 1.0) - min(seen[at - WINDOW], 1.0)
        present = ramp(window / WINDOW, 0.3, 0.7)
        length += present
        if present > 0.25:
            first, last = first or at - 1, at
    start = foot + step * (first - WINDOW // 2 - middle)
    return length * abs(step), start, start + step * (last - first)
