"""The four light and seven colour features of Jin et al. 2022, over every pixel."""

import math
from typing import TYPE_CHECKING

import numpy as np

from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement

if TYPE_CHECKING:
    from feature_extractors.measures.pixel_census import Census

DOMINANT_SHARE = 0.01
NEARLY_GREY_GAP = 10


class Light(Measurement):
    """The mean and deviation of HLS lightness and of HSV value, in levels from 0 to 255."""

    name = "light"
    version = "1"
    columns = dict.fromkeys(
        ("light_lightness_mean", "light_lightness_std", "light_value_mean", "light_value_std"),
        "float64",
    )

    def measure(self, photo: Photo) -> dict[str, float]:
        census = _census(photo)
        values = (
            *_mean_and_deviation(*census.lightness, census.pixels),
            *_mean_and_deviation(*census.value, census.pixels),
        )
        return dict(zip(self.columns, values, strict=True))


class Color(Measurement):
    """How far from grey a photo is, and how many colours and hues dominate it."""

    name = "color"
    version = "1"
    columns = dict.fromkeys(
        (
            "color_channel_weight",
            "color_rgb_dominant_count",
            "color_rgb_dominant_degree",
            "color_hsv_dominant_count",
            "color_hsv_dominant_degree",
            "color_hue_count",
            "color_hue_contrast",
        ),
        "float64",
    )

    def measure(self, photo: Photo) -> dict[str, float]:
        census = _census(photo)
        # The three pairwise gaps of a pixel add up to twice its spread.
        gap = 2 * census.spread / (3 * census.pixels)
        values = (
            0.0 if gap == 0 else 0.5 if gap < NEARLY_GREY_GAP else 1.0,
            *_dominant_count_and_degree(census.rgb_bins, census.pixels),
            *_dominant_count_and_degree(census.hsv_bins, census.pixels),
            np.count_nonzero(census.saturated_hues >= DOMINANT_SHARE * census.pixels),
            _hue_contrast(census.saturated_hues),
        )
        return dict(zip(self.columns, values, strict=True))


LIGHT = Light()
COLOR = Color()


def _census(photo: Photo) -> "Census":
    # Only a process that has pixels to count pays for importing Numba.
    from feature_extractors.measures.pixel_census import census

    return photo.derived(census)


def _mean_and_deviation(total: int, squares: int, count: int) -> tuple[float, float]:
    return total / count, math.sqrt(squares * count - total * total) / count


def _dominant_count_and_degree(bins: np.ndarray, pixels: int) -> tuple[int, float]:
    fullest = int(bins.max())
    return np.count_nonzero(bins >= DOMINANT_SHARE * fullest), fullest / pixels


def _hue_contrast(hues: np.ndarray) -> int:
    """The angle in degrees between the two fullest hue bins; 0 if only one has any pixels."""
    first, second = np.argsort(-hues, kind="stable")[:2].tolist()
    apart = abs(first - second) if hues[second] else 0
    return 360 // len(hues) * min(apart, len(hues) - apart)
