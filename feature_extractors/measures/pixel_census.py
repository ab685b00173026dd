"""The one pass over every pixel that light and colour both come from.

The arithmetic is OpenCV's own for 8-bit HSV and HLS, so each pixel lands in the bin where
`cvtColor` and `calcHist` would put it.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, int16, int32, uint8, uint16, uint32

from feature_extractors.images.photo import Photo
from feature_extractors.jit import kernel

BLOCK = 2048  # pixels whose bins are worked out together; their sums fit 32 bits
# One histogram serves both the 8 and the 20 hue bins, and both the 8 saturation bins and the
# test for a saturated pixel, by being cut wherever any of them is.
HUE_SLICES, SATURATION_SLICES = 40, 9
SATURATED = 51
HSV_SLICES = HUE_SLICES * SATURATION_SLICES * 8
RGB_BINS = 512
# Neighbours mostly share a bin. Counted in separate copies, they need not wait for each other.
COPIES = 4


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
    slices = slices.sum(axis=0).reshape(HUE_SLICES, SATURATION_SLICES, 8)
    by_hue_bin = slices.reshape(8, -1, SATURATION_SLICES, 8).sum(axis=1)
    return Census(
        pixels=photo.width * photo.height,
        lightness=(lightness, lightness_squares),
        value=(value, value_squares),
        spread=spread,
        rgb_bins=rgb_bins.sum(axis=0).reshape(8, 8, 8),
        hsv_bins=np.add.reduceat(by_hue_bin, [0, 1, 3, 4, 5, 6, 7, 8], axis=1),
        saturated_hues=slices[:, 2:].reshape(20, -1).sum(axis=1),
    )


@kernel
def _count(channels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each block, while it is in the fastest cache, goes through loops that vectorise well apart.

    Numba widens integers to 64 bits; the casts in them keep many more pixels in each vector.
    """
    sums = np.zeros(5, np.int64)
    rgb_bins = np.zeros((COPIES, RGB_BINS), np.int64)
    hsv_slices = np.zeros((COPIES, HSV_SLICES), np.int64)
    small = np.empty((4, BLOCK), np.uint8)
    value, spread, saturation, lightness = small[0], small[1], small[2], small[3]
    hue = np.empty(BLOCK, np.int16)
    rgb_index, hsv_index = np.empty(BLOCK, np.uint16), np.empty(BLOCK, np.uint16)
    for start in range(0, channels.size, 3 * BLOCK):
        block = channels[start : start + 3 * BLOCK]
        size = block.size // 3
        _compare_channels(block, value, spread, hue, rgb_index)
        _convert(size, value, spread, hue, saturation, lightness)
        _index_hsv(size, hue, saturation, value, hsv_index)
        _add_up(size, lightness, value, spread, sums)
        for pixel in range(size):
            rgb_bins[pixel & (COPIES - 1), rgb_index[pixel]] += 1
            hsv_slices[pixel & (COPIES - 1), hsv_index[pixel]] += 1
    return sums, rgb_bins, hsv_slices


@kernel
def _compare_channels(
    block: np.ndarray, value: np.ndarray, spread: np.ndarray, hue: np.ndarray, index: np.ndarray
) -> None:
    """The hue comes out in sixths of the circle, times the spread."""
    for pixel in range(block.size // 3):
        red, green, blue = block[3 * pixel], block[3 * pixel + 1], block[3 * pixel + 2]
        most = max(red, green, blue)
        gap = uint8(most - min(red, green, blue))
        reddish = int16(int16(green) - int16(blue))
        greenish = int16(int16(blue) - int16(red) + 2 * int16(gap))
        bluish = int16(int16(red) - int16(green) + 4 * int16(gap))
        hue[pixel] = reddish if most == red else greenish if most == green else bluish
        value[pixel], spread[pixel] = most, gap
        index[pixel] = uint16(red >> 5 << 6) | uint16(green >> 5 << 3) | uint16(blue >> 5)


@kernel
def _convert(
    size: int,
    value: np.ndarray,
    spread: np.ndarray,
    hue: np.ndarray,
    saturation: np.ndarray,
    lightness: np.ndarray,
) -> None:
    """The hue comes out in steps of two degrees, from -30."""
    unit = float32(1 / 255)
    for pixel in range(size):
        most, gap = float32(value[pixel]), float32(spread[pixel])
        lightness[pixel] = int32(np.rint((most * unit + (most - gap) * unit) * float32(127.5)))
        saturation[pixel] = _scaled_ratio(gap, value[pixel], 255)
        hue[pixel] = _scaled_ratio(float32(hue[pixel]), spread[pixel], 30)


@kernel
def _scaled_ratio(number: float32, divisor: uint8, scale: int) -> int32:
    """OpenCV does this in 12-bit fixed point, which 32-bit floats hold exactly."""
    factor = np.rint(float32(scale << 12) / float32(max(divisor, uint8(1))))
    return int32(number * factor + float32(1 << 11)) >> 12


@kernel
def _index_hsv(
    size: int, hue: np.ndarray, saturation: np.ndarray, value: np.ndarray, index: np.ndarray
) -> None:
    for pixel in range(size):
        turned = uint16(hue[pixel] + 180) if hue[pixel] < 0 else uint16(hue[pixel])
        hue_slice = uint16(turned * 57) >> 8  # equals turned * 40 // 180
        saturation_slice = uint8((saturation[pixel] >> 5) + (saturation[pixel] >= SATURATED))
        index[pixel] = (
            uint16(hue_slice * SATURATION_SLICES * 8)
            + uint16(saturation_slice * 8)
            + uint16(value[pixel] >> 5)
        )


@kernel
def _add_up(
    size: int, lightness: np.ndarray, value: np.ndarray, spread: np.ndarray, sums: np.ndarray
) -> None:
    lightnesses = lightness_squares = values = value_squares = spreads = uint32(0)
    for pixel in range(size):
        lightnesses = uint32(lightnesses + lightness[pixel])
        lightness_squares = uint32(lightness_squares + lightness[pixel] * lightness[pixel])
        values = uint32(values + value[pixel])
        value_squares = uint32(value_squares + value[pixel] * value[pixel])
        spreads = uint32(spreads + spread[pixel])
    sums[0] += lightnesses
    sums[1] += lightness_squares
    sums[2] += values
    sums[3] += value_squares
    sums[4] += spreads
