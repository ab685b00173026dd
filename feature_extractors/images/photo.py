"""A decoded photo, and the intermediates that its measurements share."""

from collections.abc import Callable
from itertools import product
from typing import Any, TypeVar

import cv2
import numpy as np

T = TypeVar("T")


class Photo:
    def __init__(
        self, pixels: np.ndarray, warning: str | None = None, origin: tuple[int, int] = (0, 0)
    ) -> None:
        self.pixels = pixels  # upright 8-bit sRGB, height x width x RGB, contiguous
        self.height, self.width = pixels.shape[:2]
        self.warning = warning  # what was amiss with a file that could be used all the same
        self.origin = origin  # x and y in the upright file, which may have padding round it
        self._derived: dict[Any, Any] = {}
        self._halvings = [pixels]

    def derived(self, compute: Callable[["Photo"], T]) -> T:
        """Give `compute(self)`, working it out only once however many measurements ask."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    def resized(self, width: int, height: int) -> np.ndarray:
        """The whole photo at this size, antialiased. It is shared, so do not write to it.

        Halving is several times as fast as any other reduction, and all sizes share the halvings,
        so the full photo is read once. The result depends on the size asked for and nothing else.
        """
        size = (width, height)
        if size not in self._derived:
            self._derived[size] = _resize(self._smallest_covering(width, height), width, height)
        return self._derived[size]

    def resized_luma(self, width: int, height: int) -> np.ndarray:
        """Like `resized`, in grey, for a third of the work."""
        pixels = self._smallest_covering(width, height)
        return _resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), width, height)

    def _smallest_covering(self, width: int, height: int) -> np.ndarray:
        level = 0
        while True:
            rows, columns = self._halvings[level].shape[:2]
            if columns < 2 * width or rows < 2 * height:
                return self._halvings[level]
            level += 1
            if level == len(self._halvings):
                self._halvings.append(_halve(self._halvings[-1]))


def _halve(pixels: np.ndarray) -> np.ndarray:
    """Average blocks of 2x2, which OpenCV does fast only where both sides are even."""
    rows, columns = pixels.shape[:2]
    half = np.empty(((rows + 1) // 2, (columns + 1) // 2, 3), np.uint8)
    for (from_y, to_y), (from_x, to_x) in product(_even_runs(rows), _even_runs(columns)):
        target = half[to_y, to_x]
        if target.size:
            cv2.resize(pixels[from_y, from_x], target.shape[1::-1], target)
    return half


def _even_runs(side: int) -> list[tuple[slice, slice]]:
    """Stretches of a side, and where each goes in its half.

    The middle pixel of an odd side counts twice: no edge is lost, and mirroring changes nothing.
    """
    middle, quarter = side // 2, (side + 1) // 4
    if side % 2 == 0:
        return [(slice(None), slice(None))]
    return [
        (slice(2 * quarter), slice(quarter)),
        (slice(middle, middle + 1), slice(quarter, middle + 1 - quarter)),
        (slice(side - 2 * quarter, None), slice(middle + 1 - quarter, None)),
    ]


def _resize(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    rows, columns = pixels.shape[:2]
    if (columns, rows) == (width, height):
        return pixels
    if columns > 4 * width:  # a panorama
        pixels = cv2.resize(pixels, (2 * width, rows), interpolation=cv2.INTER_AREA)
    elif rows > 4 * height:
        pixels = cv2.resize(pixels, (columns, 2 * height), interpolation=cv2.INTER_AREA)
    elif columns <= width and rows <= height:
        return cv2.resize(pixels, (width, height))
    # Four bilinear samples a pixel come within a level or so of INTER_AREA, in a third of the time.
    return cv2.resize(cv2.resize(pixels, (2 * width, 2 * height)), (width, height))
