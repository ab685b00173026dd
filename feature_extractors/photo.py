"""A decoded photo, and the intermediates that its measurements share."""

from collections.abc import Callable
from typing import Any, TypeVar

import cv2
import numpy as np

T = TypeVar("T")


class Photo:
    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels  # upright 8-bit sRGB, height x width x RGB
        self.height, self.width = pixels.shape[:2]
        self._derived: dict[Any, Any] = {}

    def derived(self, compute: Callable[["Photo"], T]) -> T:
        """Give `compute(self)`, working it out only once however many measurements ask."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    def resized(self, width: int, height: int) -> np.ndarray:
        """The whole photo at this size, antialiased."""
        size = (width, height)
        if size not in self._derived:
            self._derived[size] = cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)
        return self._derived[size]
