"""From edge points to straight traces: a Hough transform proposes, a walk along each decides."""

import math

import numpy as np

from feature_extractors.jit import kernel
from feature_extractors.measures.shapes.edges import (
    NORMAL_X,
    NORMAL_Y,
    SLOPE,
    WEIGHT,
    X,
    Y,
    highest_peaks,
    ramp,
)

ANGLES = 90  # of the Hough transform, over half a turn
BIN = 2.0  # pixels between its parallel lines
SPREAD = 3  # an edge point votes this many angles to either side of its own
CANDIDATES = 32
NEARBY = 4.0  # pixels from a candidate within which points are looked at
ON_LINE, OFF_LINE = 0.9, 1.8  # pixels from a line at which a point's support is 1 and 0
ALIGNED, ASKEW = math.cos(math.radians(14)), math.cos(math.radians(26))  # likewise
GAP = 0.4  # support per pixel under which a stretch counts against a line
PIECE = 15.0  # pixels that each separate piece forfeits, so that chance alignments add nothing
SHORTEST = 15.0  # pixels, after those forfeits

# The ends as x + iy, the length over which it is seen, and the mean slope across it.
Trace = tuple[complex, complex, float, float]


def trace_lines(points: np.ndarray, width: int, height: int) -> list[Trace]:
    middle = int(math.hypot(width, height) / 2 / BIN) + 2
    own_angles = np.rint(np.arctan2(points[NORMAL_Y], points[NORMAL_X]) * (ANGLES / math.pi))
    votes = _vote(points, own_angles.astype(np.int64), middle)
    angles, offsets = highest_peaks(votes, CANDIDATES, least=SHORTEST)
    normals = np.exp(angles * (1j * math.pi / ANGLES))
    return _trace_each(points, normals, (offsets - middle) * BIN, max(width, height))


@kernel
def _vote(points: np.ndarray, own_angles: np.ndarray, middle: int) -> np.ndarray:
    votes = np.zeros((ANGLES, 2 * middle + 1), np.float32)
    cosines, sines = np.empty(ANGLES), np.empty(ANGLES)
    for angle in range(ANGLES):
        cosines[angle] = math.cos(angle * math.pi / ANGLES) / BIN
        sines[angle] = math.sin(angle * math.pi / ANGLES) / BIN
    for i in range(len(own_angles)):
        x, y, weight = points[X, i], points[Y, i], points[WEIGHT, i]
        angle = (own_angles[i] - SPREAD) % ANGLES
        for _ in range(2 * SPREAD + 1):
            offset = x * cosines[angle] + y * sines[angle] + middle
            below = int(offset)
            votes[angle, below] += weight * (below + 1 - offset)
            votes[angle, below + 1] += weight * (offset - below)
            angle = angle + 1 if angle + 1 < ANGLES else 0
    return votes


@kernel
def _trace_each(
    points: np.ndarray, normals: np.ndarray, offsets: np.ndarray, side: int
) -> list[Trace]:
    points = points.copy()
    traces = []
    for candidate in range(len(normals)):
        normal = normals[candidate]
        foot = normal * offsets[candidate]
        nearby = _nearby(points, normal, offsets[candidate])
        for _ in range(2):
            foot, normal = _refit(points, nearby, foot, normal)
        trace = _walk(points, nearby, foot, normal, side)
        if trace[2] > SHORTEST:
            traces.append(trace)
            # An edge serves one line. Otherwise a ragged horizon becomes a fan of them.
            for i in nearby:
                points[WEIGHT, i] = 0
    return traces


@kernel
def _nearby(points: np.ndarray, normal: complex, offset: float) -> np.ndarray:
    nx, ny, at = np.float32(normal.real), np.float32(normal.imag), np.float32(offset)
    near = np.empty(points.shape[1], np.uint8)
    for i in range(len(near)):
        close = abs(points[X, i] * nx + points[Y, i] * ny - at) < NEARBY
        near[i] = close & (abs(points[NORMAL_X, i] * nx + points[NORMAL_Y, i] * ny) > ASKEW)
    found, count = np.empty(len(near) + 1, np.uint32), 0
    for i in range(len(near)):
        found[count] = i
        count += near[i]
    return found[:count]


@kernel
def _support(points: np.ndarray, i: int, foot: complex, normal: complex) -> float:
    """0-1: how much a point speaks for the line through `foot`."""
    apart = (points[X, i] - foot.real) * normal.real + (points[Y, i] - foot.imag) * normal.imag
    aligned = points[NORMAL_X, i] * normal.real + points[NORMAL_Y, i] * normal.imag
    on_line = ramp(abs(apart), OFF_LINE, ON_LINE) * ramp(abs(aligned), ASKEW, ALIGNED)
    return points[WEIGHT, i] * on_line


@kernel
def _refit(
    points: np.ndarray, nearby: np.ndarray, foot: complex, normal: complex
) -> tuple[complex, complex]:
    """The least-squares line through the points that support this one."""
    total, mean, square = 1e-9, 0j, 0j
    for i in nearby:
        support, point = _support(points, i, foot, normal), complex(points[X, i], points[Y, i])
        total += support
        mean += support * point
        square += support * point * point
    mean *= 1 / total
    spread = square * (1 / total) - mean * mean  # its angle is twice the line's
    angle = math.atan2(spread.imag, spread.real) / 2
    return mean, complex(-math.sin(angle), math.cos(angle))


@kernel
def _walk(
    points: np.ndarray, nearby: np.ndarray, foot: complex, normal: complex, side: int
) -> Trace:
    # An edge has one point per row or column, so the walk steps by rows or columns too.
    stride = 1 / max(abs(normal.real), abs(normal.imag))
    direction = normal * 1j
    seen, total, slope = np.zeros(2 * side + 8), 1e-9, 0.0
    for i in nearby:
        support = _support(points, i, foot, normal)
        if support > 0:
            offset = complex(points[X, i], points[Y, i]) - foot
            along = (offset * direction.conjugate()).real / stride + side + 4
            below = int(along)
            seen[below] += support * (below + 1 - along)
            seen[below + 1] += support * (along - below)
            total, slope = total + support, slope + support * points[SLOPE, i]
    length, first, last = _best_pieces(seen, stride)
    start = foot + direction * (stride * (first - side - 4))
    return start, start + direction * (stride * (last - first)), length, slope / total


@kernel
def _best_pieces(seen: np.ndarray, stride: float) -> tuple[float, int, int]:
    """Choose the stretches that give a line most length: that length, their start and their end."""
    best, first, last = 0.0, 0, 0  # of the pieces that have ended
    running, running_first = -PIECE, 0  # with one more that has not
    for at in range(len(seen)):
        if running <= best - PIECE:
            running, running_first = best - PIECE, first if best else at
        running += stride * (min(seen[at], 1.0) - GAP) / (1 - GAP)
        if running > best:
            best, first, last = running, running_first, at
    return best, first, last
