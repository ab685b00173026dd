"""How alike two sketches are once the second has been shifted and stretched onto the first."""

import numpy as np

from feature_extractors.copies.fingerprint import FREQUENCY, SKETCH_SIDE

MOST_SHIFT = 0.065  # of either end of an axis, as a share of the picture: a 5% trim, and slack
BLURS = (5, 7, 10, 10)  # the frequency above which each round of aligning fades the sketches out
FINAL_BLUR = 14

# Pictures are compared at these places, which a trim leaves in both.
_PLACES = np.linspace(0.07, 0.93, 24, dtype=np.float32)
_ENDS = np.stack([1 - _PLACES, _PLACES])  # how much each place follows either end of its axis
_RATES = np.pi * np.arange(SKETCH_SIDE, dtype=np.float32)
_SCALES = np.where(_RATES == 0, 0.5**0.5, 1).astype(np.float32)  # those of the orthonormal DCT
_WAVES = np.cos(np.outer(_PLACES, _RATES)) * _SCALES
_NEARBY = np.exp(-(((_PLACES[:, None] - _PLACES) / 0.1) ** 2))
_NEARBY /= _NEARBY.sum(axis=1, keepdims=True)


def likeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The correlation of each pair of sketches: 1 for the same picture, about 0 for strangers."""
    shifts = np.zeros((len(first), 2, 2), np.float32)  # pair, axis (down, across), end
    for blur in BLURS:
        step = _step(_draw(first, blur, _WAVES, _WAVES), second, blur, shifts)
        shifts = np.clip(shifts + step, -MOST_SHIFT, MOST_SHIFT)
    down, across = np.cos(_phases(shifts)) * _SCALES
    fixed = _evened(_draw(first, FINAL_BLUR, _WAVES, _WAVES))
    return (fixed * _evened(_draw(second, FINAL_BLUR, down, across))).sum(axis=(1, 2))


def richness(sketches: np.ndarray) -> np.ndarray:
    """The effective rank of each picture: 2 for a bare horizon, about 8 for most photos."""
    pictures = _evened(_draw(sketches, FINAL_BLUR, _WAVES, _WAVES))
    return np.linalg.norm(pictures, "nuc", axis=(1, 2)) ** 2


def _step(target: np.ndarray, sketches: np.ndarray, blur: float, shifts: np.ndarray) -> np.ndarray:
    """One Gauss-Newton step (Lucas and Kanade): fit the target by the picture and its slopes."""
    phases = _phases(shifts)
    down, across = np.cos(phases) * _SCALES
    down_slope, across_slope = np.sin(phases) * -_RATES
    terms = np.concatenate(
        [
            _draw(sketches, blur, down, across)[:, None],
            _draw(sketches, blur, down_slope, across)[:, None] * _ENDS[:, :, None],
            _draw(sketches, blur, down, across_slope)[:, None] * _ENDS[:, None, :],
        ],
        axis=1,
    ).reshape(len(sketches), 5, -1)
    normal = terms @ terms.swapaxes(1, 2)
    # A little damping, for pictures such as stripes that say nothing about one axis.
    normal += (normal[:, :1, :1] * 0.02 + 1e-6) * np.eye(5, dtype=np.float32)
    fit = np.linalg.solve(normal, terms @ target.reshape(len(target), -1, 1))[..., 0]
    gain = np.maximum(fit[:, :1], 0.2)
    return (fit[:, 1:] / gain).reshape(-1, 2, 2)


def _phases(shifts: np.ndarray) -> np.ndarray:
    return (_PLACES + shifts.swapaxes(0, 1) @ _ENDS)[..., None] * _RATES


def _draw(sketches: np.ndarray, blur: float, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    return down @ (sketches * np.exp(-((FREQUENCY / blur) ** 2))) @ across.swapaxes(-1, -2)


def _evened(pictures: np.ndarray) -> np.ndarray:
    """Level out the contrast, so that a shared horizon cannot outvote everything that differs."""
    power = pictures**2
    nearby = _NEARBY @ power @ _NEARBY.T + 0.05 * power.mean(axis=(1, 2), keepdims=True)
    pictures = pictures / np.sqrt(nearby + 1e-6)
    pictures -= pictures.mean(axis=(1, 2), keepdims=True)
    return pictures / (np.linalg.norm(pictures, axis=(1, 2), keepdims=True) + 1e-6)
