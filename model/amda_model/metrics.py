"""How well predictions match ratings. Both are on 0-1, where the papers use 0-10."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from amda_core.ranks import LEAST_PAIRS, within_source_srocc
from amda_model import bootstrap

MIDDLE = 0.5
ONE_POINT = 0.1
GAPS = (0, 0.1, 0.5, 1.0, 1.5, 2.0)  # in points
ROUNDING = 1e-9  # 0.8 - 0.7 exceeds 0.1 in floating point


class Agreement:
    """The five metrics, in every resample of a set of photos."""

    def __init__(self, rated: ArrayLike, predicted: ArrayLike) -> None:
        self.rated = np.asarray(rated, dtype=np.float64)
        self.predicted = np.asarray(predicted, dtype=np.float64)
        self.errors = np.abs(self.predicted - self.rated)
        self.same_side = (self.rated >= MIDDLE) == (self.predicted >= MIDDLE)
        self.ranks = bootstrap.Ranks(self.rated), bootstrap.Ranks(self.predicted)

    def __call__(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        rated_ranks, predicted_ranks = (ranks.under(weights) for ranks in self.ranks)
        undefined = np.nan if len(self.rated) < LEAST_PAIRS else 0.0
        return {
            "mse": bootstrap.mean(self.errors**2, weights),
            "srocc": bootstrap.correlation(rated_ranks, predicted_ranks, weights) + undefined,
            "plcc": bootstrap.correlation(self.rated, self.predicted, weights) + undefined,
            "accuracy": bootstrap.mean(self.same_side, weights),
            "within_one": bootstrap.mean(self.errors <= ONE_POINT + ROUNDING, weights),
        }

    def by_gap(self) -> dict[str, dict[str, Any]]:
        """Accuracy without the photos rated within half a gap of the middle."""
        distance = np.abs(self.rated - MIDDLE) / ONE_POINT
        clear = {gap: self.same_side[distance >= gap / 2 - ROUNDING] for gap in GAPS}
        return {
            f"{gap:g}": {"n": len(hits), "accuracy": float(hits.mean()) if len(hits) else None}
            for gap, hits in clear.items()
        }


def label_metrics(
    rated: ArrayLike,
    predicted: ArrayLike,
    sources: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    intervals: bool = True,
) -> dict[str, Any]:
    """The metrics of one label on at least one photo, none of them with a missing value.

    Rows with equal `groups` are copies of one photo, and count as one draw in the intervals.
    """
    agreement = Agreement(rated, predicted)
    metrics = _estimate(agreement, len(agreement.rated), groups, intervals=intervals)
    if sources is not None:
        metrics["within_source_srocc"] = within_source_srocc(rated, predicted, sources)
    return metrics | {"accuracy_by_gap": agreement.by_gap()}


def paired_difference(
    rated: ArrayLike, first: ArrayLike, second: ArrayLike, *, groups: ArrayLike | None = None
) -> dict[str, Any]:
    """Each metric of `first` minus that of `second`, both judged on the same resamples."""
    ours, theirs = Agreement(rated, first), Agreement(rated, second)

    def difference(weights: np.ndarray) -> dict[str, np.ndarray]:
        subtracted = theirs(weights)
        return {name: value - subtracted[name] for name, value in ours(weights).items()}

    return _estimate(difference, len(ours.rated), groups, intervals=True)


def _estimate(
    statistics: bootstrap.Statistics, count: int, groups: ArrayLike | None, *, intervals: bool
) -> dict[str, Any]:
    result: dict[str, Any] = {"n": count}
    for name, (value,) in statistics(np.ones((1, count))).items():
        result[name] = float(value) if np.isfinite(value) else None
    if intervals:
        draws = np.arange(count) if groups is None else groups
        for name, interval in bootstrap.intervals(statistics, draws).items():
            result[f"{name}_interval"] = interval if count >= LEAST_PAIRS else None
    return result
