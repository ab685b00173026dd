"""The few dominant straight lines of a photo: horizons, edges of roads and buildings."""

import math
from typing import NamedTuple

from feature_extractors.images.photo import Photo
from feature_extractors.measures.shapes.edges import bold_edges, ramp, thumbnail_size
from feature_extractors.measures.shapes.line_tracing import Trace, trace_lines

MOST_LINES = 7
# Each pair gives the value at which a line's strength is 0, and that at which it is 1.
BOLDNESS = (1.0, 1.6)  # its slope over that of the texture around it
LENGTH = (0.12, 0.35)  # as a share of the frame's mean side
CONTRAST = (0.12, 0.3)  # its slope over that of the boldest line
LOOK_ALIKES = (5.0, 2.8)  # as bold and parallel to it: a fence or a brick wall is a texture
PARALLEL = (math.cos(math.radians(18)), math.cos(math.radians(10)))
SAME_LINE = 0.06  # of the frame's mean side


class Line(NamedTuple):
    """Points are x + iy, in thumbnail pixels from the middle of the frame."""

    start: complex
    end: complex
    direction: complex  # of length 1
    strength: float  # 0-1
    slope: float  # levels per pixel across it

    def distance(self, point: complex) -> float:
        """From the endless line."""
        return abs(((point - self.start) / self.direction).imag)


def find_lines(photo: Photo) -> list[Line]:
    """The dominant lines, strongest first."""
    width, height = thumbnail_size(photo)
    traces = trace_lines(bold_edges(photo, *BOLDNESS), width, height)
    lines = _distinct(traces, math.sqrt(width * height))
    lines = [line._replace(strength=line.strength * _dominance(line, lines)) for line in lines]
    lines.sort(key=lambda line: (line.strength, line.slope), reverse=True)
    return [line for line in lines[:MOST_LINES] if line.strength]


def _distinct(traces: list[Trace], side: float) -> list[Line]:
    """The long traces, with the two edges of a pole or a painted stripe taken as one."""
    lines: list[Line] = []
    for start, end, length, slope in sorted(traces, key=lambda trace: -trace[2]):
        strength = ramp(length / side, *LENGTH)
        apart = (max(line.distance(start), line.distance(end)) for line in lines)
        if strength and min(apart, default=side) > SAME_LINE * side:
            lines.append(Line(start, end, (end - start) / abs(end - start), strength, slope))
    return lines


def _dominance(line: Line, lines: list[Line]) -> float:
    boldest = max(other.slope * other.strength for other in lines)
    look_alikes = sum(
        other.strength
        * ramp(other.slope / line.slope, 0.5, 0.8)
        * ramp(abs((other.direction / line.direction).real), *PARALLEL)
        for other in lines
        if other is not line
    )
    return ramp(line.slope / boldest, *CONTRAST) * ramp(look_alikes, *LOOK_ALIKES)
