"""What a photo's dominant lines form: a slant, thirds, a diagonal, a triangle, a frame.

Each function scores one layout from 0 (absent) to 1, given the lines and the frame's size as
width + i height. A layout is as strong as the weakest line that it needs.
"""

import cmath
import math
from collections.abc import Sequence
from itertools import combinations

from feature_extractors.edges import ramp
from feature_extractors.lines import Line

FARTHEST = 0.3  # share of the frame between a line and its ideal place, at which the score is 0


def slant(lines: Sequence[Line], size: complex) -> float:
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
    return max((_converging(*three, size) for three in combinations(lines, 3)), default=0.0)


def frame(lines: Sequence[Line], size: complex) -> float:
    turned = [Line(line.start * 1j, line.end * 1j, line.strength) for line in lines]
    return max(_posts(lines, size), _posts(turned, complex(size.imag, size.real)))


def _along(lines: Sequence[Line], size: complex, ideals: list[tuple[complex, complex]]) -> float:
    best = 0.0
    for line in lines:
        ends = _border_to_border(line, size)
        for one, other in ideals:
            apart = min(abs(a - one) + abs(b - other) for a, b in (ends, ends[::-1])) / 2
            best = max(best, line.strength * ramp(apart, FARTHEST, 0.0))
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
    return min(a.strength, b.strength, c.strength) * shape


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
    return min(a.strength, b.strength, c.strength) * fanned * meets * inside * receding


def _posts(lines: Sequence[Line], size: complex) -> float:
    """An upright line near each side, and a level one that reaches from one to the other."""
    level = Line(0, 1, 1.0)
    posts = [(line, ramp(_angle(line, level), 75.0, 84.0)) for line in lines]
    beams = [(line, ramp(_angle(line, level), 15.0, 6.0)) for line in lines]
    best = 0.0
    for (one, one_upright), (other, other_upright) in combinations([p for p in posts if p[1]], 2):
        left, right = sorted((p.start + p.end).real / 2 / size.real for p in (one, other))
        inset = 0.5 - min(-left, right)
        near_borders = min(ramp(inset, 0.4, 0.21), 1.05 - inset)
        sides = min(one.strength * one_upright, other.strength * other_upright)
        for beam, is_level in beams:
            if is_level and near_borders:
                spans = _share_drawn(beam, _crossing(beam, one), _crossing(beam, other))
                across = beam.strength * is_level * ramp(spans, 0.4, 0.8)
                best = max(best, min(sides, across) * min(1.0, near_borders))
    return best


def _obliqueness(line: Line) -> float:
    return 0.8 * ramp(_tilt(line), 6.0, 18.0) + 0.2 * ramp(_tilt(line), 18.0, 35.0)


def _tilt(line: Line) -> float:
    """Degrees from level or upright, whichever is nearer."""
    return abs(math.degrees(cmath.phase(line.direction**4))) / 4


def _angle(one: Line, other: Line) -> float:
    return abs(math.degrees(cmath.phase((one.direction / other.direction) ** 2))) / 2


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
