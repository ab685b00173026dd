"""The paper's Table 1: the number, mean and deviation of each label's ratings."""

from typing import Any

import pandas as pd

from amda_core.manifest import SPLITS


class LabelTotals:
    """Sums per source and split, from which every row of the table follows."""

    def __init__(self, rows: pd.DataFrame, labels: list[str]) -> None:
        cells = rows.groupby(["source", "split"], observed=True, dropna=False)
        self.rows = cells.size()
        self.cells = {label: cells[label].agg(["count", "mean", "var"]) for label in labels}

    def splits(self, source: str | None = None) -> dict[str, int]:
        counts = _select(self.rows, "source", source)
        return {split: int(_select(counts, "split", split).sum()) for split in SPLITS}

    def describe(self, label: str, source: str | None = None) -> dict[str, Any]:
        cells = _select(self.cells[label], "source", source)
        by_split = {split: _pooled(_select(cells, "split", split)) for split in SPLITS}
        return _pooled(cells) | {"by_split": by_split}


def _select(cells: Any, level: str, name: str | None) -> Any:
    return cells if name is None else cells[cells.index.get_level_values(level) == name]


def _pooled(cells: pd.DataFrame) -> dict[str, Any]:
    counts, means, variances = cells.fillna(0).to_numpy(float).T
    count = int(counts.sum())
    if count == 0:
        return {"n": 0, "mean": None, "std": None}
    mean = counts @ means / count
    squares = (counts - 1) @ variances + counts @ (means - mean) ** 2
    std = float((squares / (count - 1)) ** 0.5) if count > 1 else None
    return {"n": count, "mean": float(mean), "std": std}
