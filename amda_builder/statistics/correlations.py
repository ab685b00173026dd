"""SROCC between many pairs of columns, pooled and within source.

The figures are those of `amda_core.ranks`. Sorting is nearly all of their cost, so here a column is
sorted once however many pairs it is in, and its ranks among any rows are found by counting.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from amda_core.ranks import plcc

Pair = tuple[str, str]


def correlations(rows: pd.DataFrame, pairs: Sequence[Pair]) -> dict[Pair, dict[str, Any]]:
    """Give `n`, `srocc` and `within_source_srocc` for each pair of columns."""
    columns = {name: rows[name].to_numpy(float, na_value=np.nan) for pair in pairs for name in pair}
    sources = rows.groupby("source", observed=True).indices.values()
    pooled = _sroccs(columns, pairs)
    by_source = [pooled]
    if len(sources) > 1:
        by_source = [
            _sroccs({name: values[members] for name, values in columns.items()}, pairs)
            for members in sources
        ]
    return {
        pair: {
            "n": count,
            "srocc": srocc,
            "within_source_srocc": _row_weighted([source[pair] for source in by_source]),
        }
        for pair, (count, srocc) in pooled.items()
    }


class _SortedColumn:
    def __init__(self, values: np.ndarray) -> None:
        self.present = ~np.isnan(values)
        self.levels = np.zeros(len(values), dtype=np.intp)  # equal for ties, in the values' order
        self.levels[self.present] = np.unique(values[self.present], return_inverse=True)[1]

    def ranks(self, among: np.ndarray) -> np.ndarray:
        levels = self.levels[among]
        ties = np.bincount(levels)
        return (np.cumsum(ties) - (ties - 1) / 2)[levels]


def _sroccs(
    columns: dict[str, np.ndarray], pairs: Sequence[Pair]
) -> dict[Pair, tuple[int, float | None]]:
    ordered = {name: _SortedColumn(values) for name, values in columns.items()}

    def srocc(first: _SortedColumn, second: _SortedColumn) -> tuple[int, float | None]:
        both = first.present & second.present
        return int(both.sum()), plcc(first.ranks(both), second.ranks(both))

    return {(first, second): srocc(ordered[first], ordered[second]) for first, second in pairs}


def _row_weighted(results: list[tuple[int, float | None]]) -> float | None:
    defined = [(count, value) for count, value in results if value is not None]
    if not defined:
        return None
    counts, values = zip(*defined, strict=True)
    return float(np.average(values, weights=counts))
