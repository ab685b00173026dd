"""The histograms that the light and colour features sum up."""

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb

from amda.reports.plotting import FAINT, OTHER_COLOUR, PALETTE
from feature_extractors.images.photo import Photo
from feature_extractors.measures.light_color import DOMINANT_SHARE
from feature_extractors.measures.pixel_census import census


def draw_histogram(axes: Axes, photo: Photo) -> None:
    lightness, value = (
        cv2.calcHist([cv2.cvtColor(photo.pixels, space)], [channel], None, [64], [0, 256]).ravel()
        for space, channel in ((cv2.COLOR_RGB2HLS, 1), (cv2.COLOR_RGB2HSV, 2))
    )
    levels = np.linspace(0, 256, 65)
    axes.stairs(lightness, levels, fill=True, color=OTHER_COLOUR, label="lightness")
    axes.stairs(value, levels, color=PALETTE[0], label="value")
    axes.set(xlim=(0, 256), xticks=(0, 64, 128, 192, 255), yticks=())
    axes.spines["left"].set_visible(False)


def draw_palette(axes: Axes, photo: Photo) -> None:
    """The dominant bins of the RGB histogram, each as wide as its share of the pixels."""
    bins = photo.derived(census).rgb_bins
    fullest_first = np.argsort(-bins.ravel(), kind="stable")
    dominant = fullest_first[: np.count_nonzero(bins >= DOMINANT_SHARE * bins.max())]
    shares = bins.ravel()[dominant] / bins.sum()
    colours = (np.column_stack(np.unravel_index(dominant, bins.shape)) + 0.5) / len(bins)
    axes.barh(0, shares, height=1, left=shares.cumsum() - shares, color=colours)
    axes.set(xlim=(0, 1), ylim=(-0.5, 0.5), xticks=(), yticks=(), facecolor=FAINT)
    axes.spines[:].set_visible(False)


def draw_hues(axes: Axes, photo: Photo) -> None:
    """The hues of the saturated pixels, and the share from which one is counted."""
    shares = photo.derived(census).saturated_hues / (photo.width * photo.height)
    hues = (np.arange(len(shares)) + 0.5) / len(shares)
    colours = hsv_to_rgb([(hue, 0.8, 0.9) for hue in hues])
    axes.bar(360 * hues, shares, width=0.9 * 360 / len(shares), color=colours)
    axes.axhline(DOMINANT_SHARE, color=OTHER_COLOUR, linewidth=0.8)
    axes.set(xlim=(0, 360), xticks=(0, 120, 240, 360), yticks=())
    axes.set_ylim(0, 1.05 * max(shares.max(), 5 * DOMINANT_SHARE))
    axes.spines["left"].set_visible(False)
