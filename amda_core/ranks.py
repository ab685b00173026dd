"""Correlations, pooled and within source. Each is None where it is undefined."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

LEAST_PAIRS = 3


def plcc(first: ArrayLike, second: ArrayLike) -> float | None:
    """Pearson's correlation over the pairs in which neither value is missing."""
    x, y = _complete_pairs(first, second)
    if len(x) < LEAST_PAIRS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    return float(np.corrcoef(x, y)[0, 1])


def srocc(first: ArrayLike, second: ArrayLike) -> float | None:
    """Spearman's correlation, with ties given their mean rank."""
    x, y = _complete_pairs(first, second)
    return plcc(pd.Series(x).rank(), pd.Series(y).rank())


def within_source_srocc(first: ArrayLike, second: ArrayLike, sources: ArrayLike) -> float | None:
    """The row-weighted mean of each source's own SROCC."""
    pairs = pd.DataFrame(
        {"x": _floats(first), "y": _floats(second), "source": np.asarray(sources)}
    ).dropna()
    weighted = [
        (value, len(rows))
        for _, rows in pairs.groupby("source")
        if (value := srocc(rows["x"], rows["y"])) is not None
    ]
    if not weighted:
        return None
    values, weights = zip(*weighted, strict=True)
    return float(np.average(values, weights=weights))


def source_only_srocc(train: pd.DataFrame, test: pd.DataFrame, label: str) -> float | None:
    """The SROCC on `test` of answering with each source's mean in `train`: no pixels needed."""
    means = train.groupby("source")[label].mean()
    guesses = test["source"].map(means).astype(float).fillna(train[label].mean())
    return srocc(guesses, test[label])


def _floats(values: ArrayLike) -> np.ndarray:
    return np.asarray(values, dtype=np.float64)


def _complete_pairs(first: ArrayLike, second: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    x, y = _floats(first), _floats(second)
    complete = ~(np.isnan(x) | np.isnan(y))
    return x[complete], y[complete]
