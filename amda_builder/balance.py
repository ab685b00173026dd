"""Rebalancing a dataset toward a target distribution of scores."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, FiniteFloat, field_validator

from amda_builder.sources.settings import Section
from amda_core.errors import AmdaError
from amda_core.folds import draw

BANDS = 10


class BalanceSettings(Section):
    """A recipe's `[balance]` section."""

    by: Literal["weight", "selection"] = "weight"
    label: str = "overall"
    # The relative shares of equal bands of the 0-1 scale.
    target: list[Annotated[FiniteFloat, Field(ge=0)]] = [1.0] * BANDS
    # The most by which one row may outweigh another, or its chance of selection exceed another's.
    max_ratio: FiniteFloat = Field(10, ge=1)

    @field_validator("target", mode="before")
    @classmethod
    def _named_target(cls, target: object) -> object:
        if isinstance(target, str) and target != "uniform":
            raise ValueError('should be "uniform", or a list of shares such as [1, 2, 3, 2, 1]')
        return [1.0] * BANDS if target == "uniform" else target

    @field_validator("target")
    @classmethod
    def _some_share(cls, target: list[float]) -> list[float]:
        if len(target) < 2 or not any(target):
            raise ValueError("needs at least two bands, and a share above 0")
        return target


def balancing_weights(rows: pd.DataFrame, settings: BalanceSettings) -> pd.Series:
    """Weights of mean 1 under which the scores follow the target. Unrated rows get 1."""
    bands, factors = _factors(rows, settings)
    weights = pd.Series(factors[bands], bands.index)
    return (weights / weights.mean()).reindex(rows.index, fill_value=1.0)


def surplus_rows(rows: pd.DataFrame, settings: BalanceSettings, seed: int) -> pd.Series:
    """Mark the rows to leave out, so that the rest follow the target."""
    bands, factors = _factors(rows, settings)
    quotas = np.round(np.bincount(bands, minlength=len(factors)) * factors / factors.max())
    lots = pd.Series(draw(rows["id"][bands.index], seed, "balance"), bands.index)
    turns = lots.groupby(bands).rank(method="first")
    return (turns > quotas[bands]).reindex(rows.index, fill_value=False)


def _factors(rows: pd.DataFrame, settings: BalanceSettings) -> tuple[pd.Series, np.ndarray]:
    """The band of each usable rated row, and by how much each band is wanted more than it is."""
    scores = rows.reindex(columns=[settings.label])[settings.label][rows["error"].isna()].dropna()
    if scores.empty:
        raise AmdaError(f"[balance] goes by {settings.label!r}, which no row has. Set its `label`.")
    count = len(settings.target)
    # Rounded, or 0.3 would fall into the band below.
    bands = (scores * count).round(9).astype(int).clip(upper=count - 1)
    sizes = np.bincount(bands, minlength=count)
    factors = np.divide(settings.target, sizes, out=np.zeros(count), where=sizes > 0)
    if not factors.any():
        raise AmdaError("The `target` of [balance] gives no share to any score that the rows have.")
    # Without a limit, a band of three photos would dictate the size of all the others.
    return bands, np.minimum(factors, factors[factors > 0].min() * settings.max_ratio)
