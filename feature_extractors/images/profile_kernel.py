"""The loop that takes pixels from one RGB space to another."""

import numpy as np
from numpy import float32, int32

from feature_extractors.jit import kernel

BLOCK = 3 * 1024


@kernel
def through_matrix(
    channels: np.ndarray, to_linear: np.ndarray, matrix: np.ndarray, to_levels: np.ndarray
) -> np.ndarray:
    """Look each level up in `to_linear`, mix, clip, and look the result up in `to_levels`."""
    converted = np.empty(channels.size, np.uint8)
    linear, mixed = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.uint16)
    for start in range(0, channels.size, BLOCK):
        source, target = channels[start : start + BLOCK], converted[start : start + BLOCK]
        for index in range(source.size):
            linear[index] = to_linear[source[index]]
        _mix(linear, matrix, float32(to_levels.size - 1), mixed, source.size // 3)
        for index in range(source.size):
            target[index] = to_levels[mixed[index]]
    return converted


@kernel
def _mix(
    linear: np.ndarray, matrix: np.ndarray, top: float32, mixed: np.ndarray, size: int
) -> None:
    rr, rg, rb, gr, gg, gb, br, bg, bb = matrix.ravel()
    for pixel in range(size):
        red, green, blue = linear[3 * pixel], linear[3 * pixel + 1], linear[3 * pixel + 2]
        mixed[3 * pixel] = _clipped(rr * red + rg * green + rb * blue, top)
        mixed[3 * pixel + 1] = _clipped(gr * red + gg * green + gb * blue, top)
        mixed[3 * pixel + 2] = _clipped(br * red + bg * green + bb * blue, top)


@kernel
def _clipped(value: float32, top: float32) -> int32:
    return min(max(int32(value + float32(0.5)), int32(0)), int32(top))
