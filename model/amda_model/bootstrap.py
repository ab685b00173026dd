"""Statistics of many resamples at once.

A resample is a row of weights: how often each photo was drawn. Nothing is copied or sorted per
resample, so a thousand of them cost about as much as a few matrix products.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
RESAMPLES = 1000
# Past this many photos the interval is so narrow that its own noise no longer shows.
LARGE_SAMPLE, LARGE_SAMPLE_RESAMPLES = 20_000, 200
WEIGHTS_PER_BLOCK = 500_000

Statistics = Callable[[np.ndarray], Mapping[str, np.ndarray]]


def intervals(statistics: Statistics, groups: ArrayLike) -> dict[str, list[float] | None]:
    """The percentile interval of each statistic. The rows of a group are drawn together."""
    blocks = [statistics(weights) for weights in _resamples(groups)]
    return {
        name: _interval(np.concatenate([block[name] for block in blocks])) for name in blocks[0]
    }


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ values / weights.sum(axis=1)


def correlation(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pearson's correlation in each resample; NaN where either side is constant."""

    def inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ri,ri,ri->r", weights, a, b)

    total = weights.sum(axis=1, keepdims=True)
    x = x - (weights * x).sum(axis=1, keepdims=True) / total
    y = y - (weights * y).sum(axis=1, keepdims=True) / total
    spread = np.sqrt(inner(x, x) * inner(y, y))
    return inner(x, y) / np.where(spread > 1e-12, spread, np.nan)


class Ranks:
    """The ranks that `values` take in a resample, with ties given their mean rank."""

    def __init__(self, values: np.ndarray) -> None:
        _, self.level, counts = np.unique(values, return_inverse=True, return_counts=True)
        self.order = np.argsort(values)
        self.level_starts = counts.cumsum() - counts

    def under(self, weights: np.ndarray) -> np.ndarray:
        drawn = np.add.reduceat(weights[:, self.order], self.level_starts, axis=1)
        return (drawn.cumsum(axis=1) - drawn / 2)[:, self.level]


def _resamples(groups: ArrayLike) -> Iterator[np.ndarray]:
    codes, names = pd.factorize(np.asarray(groups))
    size = len(names)
    wanted = RESAMPLES if len(codes) < LARGE_SAMPLE else LARGE_SAMPLE_RESAMPLES
    per_block = max(1, WEIGHTS_PER_BLOCK // len(codes))
    random = np.random.default_rng(0)
    for start in range(0, wanted, per_block):
        count = min(per_block, wanted - start)
        draws = random.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        times_drawn = np.bincount(draws.ravel(), minlength=count * size).reshape(count, size)
        yield times_drawn[:, codes].astype(np.float64)


def _interval(values: np.ndarray) -> list[float] | None:
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    tail = (1 - CONFIDENCE) / 2
    return np.quantile(values, [tail, 1 - tail]).tolist()
