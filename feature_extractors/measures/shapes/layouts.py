"""What a photo's dominant lines form: a slant, thirds, a diagonal, a triangle, a frame.

Each function scores one layout from 0 (absent) to 1, given the lines and the frame's size as
width + i height. A layout of several lines has the geometric mean of their strengths.
"""

import math
from collections.abc import Sequence
from itertools import combinations

from feature_extractors.measures.shapes.edges import ramp
from feature_extractors.measures.shapes.lines import Line

FARTHEST = 0.3  # share of the frame between a line and its ideal place, at which the score is 0
TWO_LINES = 0.75  # the most that two converging lines score; it takes three to be sure


def slant(lines: Sequence[Line]) -> float:
    return max((line.strength * _obliqueness(line) for line in lines), default=0.0)


def thirds(lines: Sequence[Line], size: complex) -> float:
    across = [(complex(-0.5, y), complex(0.5, y)) for y in (-1 / 6, 1 / 6)]
    upright = [(complex(x, -0.5), complex(x, 0.5)) for x in (-1 / 6, 1 / 6)]
    return _along(lines, size, across + upright)


def diagonal(lines: Sequence[Line], size: complex) -> float:
    return _along(lines, size, [(-0.5 - 0.5j, 0.5 + 0.5j), (-0.5 + 0.5j, 0.5 - 0.5j)])


def triangle(lines: Sequence[Line], size: complex) -> float:
    return max((_triangle(*three, size) for three in combinations(lines, 3)), default=0.0)


def guideline(lines: Sequence[Line], size: complex) -> float:
    threes = [_converging(*three, size) for three in combinations(lines, 3)]
    twos = [TWO_LINES * _road(*two, size) for two in combinations(lines, 2)]
    return max(threes + twos, default=0.0)


def frame(lines: Sequence[Line], size: complex) -> float:
    turned = [Line(start * 1j, end * 1j, way * 1j, *rest) for start, end, way, *rest in lines]
    return max(_posts(lines, size), _posts(turned, complex(size.imag, size.real)))


def _along(lines: Sequence[Line], size: complex, ideals: list[tuple[complex, complex]]) -> float:
    best = 0.0
    for line in lines:
        ends = _border_to_border(line, size)
        drawn = abs(_in_shares(line.end - line.start, size))
        spans = ramp(drawn / abs(ideals[0][1] - ideals[0][0]), 0.2, 0.6)
        for one, other in ideals:
            apart = min(abs(a - one) + abs(b - other) for a, b in (ends, ends[::-1])) / 2
            best = max(best, line.strength * spans * ramp(apart, FARTHEST, 0.0))
    return best


def _triangle(a: Line, b: Line, c: Line, size: complex) -> float:
    open_corners = ramp(_narrowest_angle(a, b, c), 10.0, 20.0)
    if not open_corners:
        return 0.0
    ab, bc, ca = _crossing(a, b), _crossing(b, c), _crossing(c, a)
    area = abs(((bc - ab).conjugate() * (ca - ab)).imag) / 2 / (size.real * size.imag)
    inside = ramp(max(_outside(corner, size) for corner in (ab, bc, ca)), 0.1, 0.0)
    if area < 0.01 or not inside:
        return 0.0
    drawn = min(_share_drawn(a, ab, ca), _share_drawn(b, ab, bc), _share_drawn(c, bc, ca))
    shape = open_corners * inside * ramp(area, 0.01, 0.04) * ramp(drawn, 0.4, 0.8)
    return _together(a, b, c) * shape


def _converging(a: Line, b: Line, c: Line, size: complex) -> float:
    fanned = ramp(_narrowest_angle(a, b, c), 4.0, 10.0)
    if not fanned:
        return 0.0
    # The two lines that cross most squarely fix the point best.
    one, other, third = max((a, b, c), (b, c, a), (c, a, b), key=lambda o: _angle(o[0], o[1]))
    point = _crossing(one, other)
    meets = ramp(third.distance(point) / max(size.real, size.imag), 0.05, 0.01)
    inside = ramp(_outside(point, size), 0.2, 0.0)
    # Upright and level lines meet at any corner; receding ones are oblique.
    receding = sorted(ramp(_tilt(line), 4.0, 10.0) for line in (a, b, c))[1]
    return _together(a, b, c) * fanned * meets * inside * receding


def _road(one: Line, other: Line, size: complex) -> float:
    """Two oblique lines that come in from the border and meet inside the frame."""
    score = ramp(min(_tilt(one), _tilt(other)), 6.0, 14.0) * ramp(_angle(one, other), 10.0, 20.0)
    if not score:
        return 0.0
    point = _crossing(one, other)
    for line in (one, other):
        near, far = sorted((line.start, line.end), key=lambda end: abs(end - point))
        ends_there = ramp(abs(near - point) / abs(far - point), 0.4, 0.2)
        # In a corridor the floor's edge runs on as the ceiling's.
        runs_through = ramp(_share_drawn(line, far, point), 0.6, 0.8)
        score *= max(ends_there, 0.8 * runs_through)
        score *= ramp(_outside(far, size), -0.1, -0.05)
    return score * _together(one, other) * ramp(_outside(point, size), 0.0, -0.1)


def _posts(lines: Sequence[Line], size: complex) -> float:
    """An upright line near each side, and a level one that reaches from one to the other."""
    posts = [(line, ramp(_degrees(line.direction), 75.0, 84.0)) for line in lines]
    beams = [(line, ramp(_degrees(line.direction), 15.0, 6.0)) for line in lines]
    best = 0.0
    for (one, one_upright), (other, other_upright) in combinations([p for p in posts if p[1]], 2):
        left, right = sorted((p.start + p.end).real / 2 / size.real for p in (one, other))
        inset = 0.5 - min(-left, right)
        near_borders = 0.8 * ramp(inset, 0.38, 0.22) + 0.2 * ramp(inset, 0.22, 0.05)
        # A line at the very edge is a mount that was added to the photo.
        near_borders *= ramp(0.5 - max(-left, right), 0.02, 0.04)
        for beam, is_level in beams:
            if is_level and near_borders:
                spans = _share_drawn(beam, _crossing(beam, one), _crossing(beam, other))
                square = min(one_upright, other_upright, is_level, ramp(spans, 0.4, 0.8))
                best = max(best, _together(one, other, beam) * square * near_borders)
    return best


def _together(*lines: Line) -> float:
    return math.prod(line.strength for line in lines) ** (1 / len(lines))


def _obliqueness(line: Line) -> float:
    return 0.8 * ramp(_tilt(line), 6.0, 18.0) + 0.2 * ramp(_tilt(line), 18.0, 35.0)


def _tilt(line: Line) -> float:
    """Degrees from level or upright, whichever is nearer."""
    return 45 - abs(45 - _degrees(line.direction))


def _angle(one: Line, other: Line) -> float:
    return _degrees(one.direction / other.direction)


def _degrees(direction: complex) -> float:
    """From level: 0 to 90."""
    return math.degrees(math.atan2(abs(direction.imag), abs(direction.real)))


def _narrowest_angle(a: Line, b: Line, c: Line) -> float:
    return min(_angle(a, b), _angle(b, c), _angle(c, a))


def _crossing(one: Line, other: Line) -> complex:
    offset = ((one.start - other.start) / other.direction).imag
    return one.start - one.direction * offset / (one.direction / other.direction).imag


def _share_drawn(line: Line, one: complex, other: complex) -> float:
    """How much of the stretch between two of its points the visible line covers."""
    low, high = sorted(((point - line.start) / line.direction).real for point in (one, other))
    return (min(high, abs(line.end - line.start)) - max(low, 0.0)) / max(high - low, 1.0)


def _in_shares(point: complex, size: complex) -> complex:
    return complex(point.real / size.real, point.imag / size.imag)


def _outside(point: complex, size: complex) -> float:
    """How far beyond the frame, in shares of it; negative inside."""
    point = _in_shares(point, size)
    return max(abs(point.real), abs(point.imag)) - 0.5


def _border_to_border(line: Line, size: complex) -> tuple[complex, complex]:
    """Where the endless line enters and leaves the frame, in shares of it from the middle."""
    start, step = _in_shares(line.start, size), _in_shares(line.end - line.start, size)
    spans = [
        sorted(((-0.5 - at) / by, (0.5 - at) / by))
        for at, by in ((start.real, step.real), (start.imag, step.imag))
        if by
    ]
    return start + step * max(s[0] for s in spans), start + step * min(s[1] for s in spans)
