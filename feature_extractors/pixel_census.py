"""The one pass over every pixel that light and colour both come from.

The arithmetic is OpenCV's own for 8-bit HSV and HLS, so each pixel lands in the bin where
`cvtColor` and `calcHist` would put it.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int32, uint16, uint32

from feature_extractors.jit import kernel
from feature_extractors.photo import Photo

BLOCK = 2048  # pixels whose bins are worked out together; their sums fit 32 bits
# One histogram serves both the 8 and the 20 hue bins, and both the 8 saturation bins and the
# test for a saturated pixel, by being cut wherever any of them is.
HUE_SLICES, SATURATION_SLICES = 40, 9
SATURATED = 51
HSV_SLICES = HUE_SLICES * SATURATION_SLICES * 8
RGB_BINS = 512


class Census(NamedTuple):
    pixels: int
    lightness: tuple[int, int]  # the sum, and the sum of squares
    value: tuple[int, int]
    spread: int  # the sum of the largest channel less the smallest
    rgb_bins: np.ndarray  # 8 x 8 x 8
    hsv_bins: np.ndarray  # 8 x 8 x 8
    saturated_hues: np.ndarray  # 20


def census(photo: Photo) -> Census:
    channels = photo.pixels.reshape(-1)
    channels.flags.writeable = False  # or Numba would compile once for each kind of array
    sums, rgb_bins, slices = _count(channels)
    lightness, lightness_squares, value, value_squares, spread = sums.tolist()
    slices = slices.reshape(HUE_SLICES, SATURATION_SLICES, 8)
    by_hue_bin = slices.reshape(8, -1, SATURATION_SLICES, 8).sum(axis=1)
    return Census(
        pixels=photo.width * photo.height,
        lightness=(lightness, lightness_squares),
        value=(value, value_squares),
        spread=spread,
        rgb_bins=rgb_bins.reshape(8, 8, 8),
        hsv_bins=np.add.reduceat(by_hue_bin, [0, 1, 3, 4, 5, 6, 7, 8], axis=1),
        saturated_hues=slices[:, 2:].reshape(20, -1).sum(axis=1),
    )


@kernel
def _count(channels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sums = np.zeros(5, np.int64)
    rgb_bins, hsv_slices = np.zeros(RGB_BINS, np.int64), np.zeros(HSV_SLICES, np.int64)
    rgb_index, hsv_index = np.empty(BLOCK, np.uint16), np.empty(BLOCK, np.uint16)
    for start in range(0, channels.size, 3 * BLOCK):
        block = channels[start : start + 3 * BLOCK]
        _index_block(block, rgb_index, hsv_index, sums)
        # Counting cannot be vectorised, so it is kept out of the loop that can.
        for pixel in range(block.size // 3):
            rgb_bins[rgb_index[pixel]] += 1
            hsv_slices[hsv_index[pixel]] += 1
    return sums, rgb_bins, hsv_slices


@kernel
def _index_block(
    block: np.ndarray, rgb_index: np.ndarray, hsv_index: np.ndarray, sums: np.ndarray
) -> None:
    # Numba widens every integer to 64 bits; the casts keep twice as many in each vector.
    lightnesses = lightness_squares = values = value_squares = spreads = uint32(0)
    for pixel in range(block.size // 3):
        red, green, blue = block[3 * pixel], block[3 * pixel + 1], block[3 * pixel + 2]
        value, least = max(red, green, blue), min(red, green, blue)
        spread = int32(value - least)
        unit = float32(1 / 255)
        lightness = int32(np.rint((float32(value) * unit + float32(least) * unit) * float32(127.5)))
        saturation = _divide(spread, 255, value)
        if value == red:
            sixths = int32(int32(green) - int32(blue))
        elif value == green:
            sixths = int32(int32(blue) - int32(red) + 2 * spread)
        else:
            sixths = int32(int32(red) - int32(green) + 4 * spread)
        hue = _divide(sixths, 30, spread)
        hue_slice = uint16(2 * uint16(hue + 180 if hue < 0 else hue)) // uint16(9)
        saturation_slice = (saturation >> 5) + (saturation >= SATURATED)

        rgb_index[pixel] = (red >> 5 << 6) + (green >> 5 << 3) + (blue >> 5)
        hsv_index[pixel] = (hue_slice * SATURATION_SLICES + saturation_slice) * 8 + (value >> 5)
        lightnesses = uint32(lightnesses + uint32(lightness))
        lightness_squares = uint32(lightness_squares + uint32(lightness * lightness))
        values = uint32(values + value)
        value_squares = uint32(value_squares + uint32(value * value))
        spreads = uint32(spreads + uint32(spread))
    sums[0] += lightnesses
    sums[1] += lightness_squares
    sums[2] += values
    sums[3] += value_squares
    sums[4] += spreads


@kernel
def _divide(number: int, scale: int, divisor: int) -> int:
    """number * scale / divisor, in OpenCV's 12-bit fixed point."""
    factor = int32(np.rint(float32(scale << 12) / max(float32(divisor), float32(1))))
    return int32(int32(number * factor + 2048) >> 12)
