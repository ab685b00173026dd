"""A decoded photo, and the intermediates that its measurements share."""

from collections.abc import Callable
from typing import Any, TypeVar

import cv2
import numpy as np

T = TypeVar("T")


class Photo:
    def __init__(self, pixels: np.ndarray, warning: str | None = None) -> None:
        self.pixels = pixels  # upright 8-bit sRGB, height x width x RGB, contiguous
        self.height, self.width = pixels.shape[:2]
        self.warning = warning  # what was amiss with a file that could be used all the same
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

    def _smallest_covering(self, width: int, height: int) -> np.ndarray:
        level = 0
        while True:
            rows, columns = self._halvings[level].shape[:2]
            if columns < 2 * width or rows < 2 * height:
                return self._halvings[level]
            level += 1
            if level == len(self._halvings):
                # Bilinear halving averages 2x2 blocks, and drops no edge where a side is odd.
                half = ((columns + 1) // 2, (rows + 1) // 2)
                self._halvings.append(cv2.resize(self._halvings[-1], half))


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
