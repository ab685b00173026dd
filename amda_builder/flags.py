"""Verdicts on photos, drawn from stored measurements, so that a new threshold reads no image."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from amda_core.errors import AmdaError


def _size_ratio(rows: pd.DataFrame) -> pd.Series:
    side = np.sqrt(rows["width"].astype(float) * rows["height"].astype(float))
    ratio = side / side.groupby(rows["source"], observed=True).transform("median")
    return np.maximum(ratio, 1 / ratio)


def _aspect_ratio(rows: pd.DataFrame) -> pd.Series:
    ratio = rows["width"].astype(float) / rows["height"].astype(float)
    return np.maximum(ratio, 1 / ratio)


SIZE_RATIO = "times larger or smaller than its source's median"
ASPECT_RATIO = "long side over short side"
FROM_SIZE: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    SIZE_RATIO: _size_ratio,
    ASPECT_RATIO: _aspect_ratio,
}


@dataclass(frozen=True)
class Flag:
    name: str
    measure: str  # a column, or a key of FROM_SIZE
    side: Literal["below", "above"]
    threshold: float

    @property
    def rule(self) -> str:
        return f"{self.measure}: {self.side} {self.threshold:g}"

    def excess(self, rows: pd.DataFrame) -> pd.Series:
        """How far each row is past the threshold: over 0 if flagged, null if not measured."""
        if self.measure in FROM_SIZE and "width" in rows:
            values = FROM_SIZE[self.measure](rows)
        else:
            values = pd.Series(rows.get(self.measure), index=rows.index, dtype=float)
        return values - self.threshold if self.side == "above" else self.threshold - values


FLAGS = (
    Flag("blurry", "quality_sharpness", "below", 0.35),
    Flag("dark", "quality_brightness", "below", 35),
    Flag("blown_out", "quality_clipped_highlights", "above", 0.25),
    Flag("nearly_blank", "quality_contrast", "below", 0.06),
    Flag("grey", "quality_colorfulness", "below", 2),
    Flag("flat_border", "quality_flat_border", "above", 0.05),
    Flag("odd_size", SIZE_RATIO, "above", 3),
    Flag("odd_shape", ASPECT_RATIO, "above", 3),
)


def flags_with(thresholds: Mapping[str, float] | None) -> list[Flag]:
    """Every flag, with these thresholds in place of the defaults."""
    flags = {flag.name: flag for flag in FLAGS}
    for name, threshold in (thresholds or {}).items():
        if name not in flags:
            raise AmdaError(f"There is no flag {name!r}. The flags are {', '.join(flags)}.")
        if not math.isfinite(threshold):
            raise AmdaError(f"The threshold of {name} must be a number, not {threshold}.")
        flags[name] = replace(flags[name], threshold=threshold)
    return list(flags.values())


def flag_excess(rows: pd.DataFrame, flags: Sequence[Flag]) -> pd.DataFrame:
    """A column per flag, of its `excess`."""
    excess = pd.DataFrame({flag.name: flag.excess(rows) for flag in flags})
    # A blank photo has no edges, which says nothing about its focus.
    excess["blurry"] = excess["blurry"].mask(excess["nearly_blank"] > 0, 0)
    return excess
