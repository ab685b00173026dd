"""From a source's ratings to labels between 0 and 1."""

from collections.abc import Mapping

import pandas as pd

from amda_core.manifest import ATTRIBUTES
from amda_core.tables import Scale

Feed = Mapping[str, Scale]  # the columns that are averaged into one label, each with its scale


def to_unit(values: pd.Series, scale: Scale) -> pd.Series:
    low, high = scale
    # Values are known to lie on the scale; a mean of them may miss its end by a rounding error.
    return ((values - low) / (high - low)).clip(0, 1)


def common_scale(feed: Feed) -> Scale | None:
    scales = set(feed.values())
    return scales.pop() if len(scales) == 1 else None


def scaled_labels(table: pd.DataFrame, feeds: Mapping[str, Feed]) -> pd.DataFrame:
    """`<label>` and `raw_<label>` for each label whose columns are in the table."""
    columns = {}
    for label, feed in feeds.items():
        if set(feed) <= set(table):
            columns[label] = _mean([to_unit(table[name], scale) for name, scale in feed.items()])
            columns[f"raw_{label}"] = _mean([table[name] for name in feed])
    return pd.DataFrame(columns, index=table.index, dtype=float)


def average_with_overall(rows: pd.DataFrame) -> pd.DataFrame:
    """Make each attribute the mean of itself and `overall`, as AMD-A's authors did."""
    rated = rows.reindex(columns=["overall", *ATTRIBUTES])
    return rows.assign(**{name: (rated[name] + rated["overall"]) / 2 for name in ATTRIBUTES})


def described_as_averaged(origins: Mapping[str, str]) -> dict[str, str]:
    return {
        label: f"{origin}, averaged with overall" if label in ATTRIBUTES else origin
        for label, origin in origins.items()
    }


def describe(feed: Feed) -> str:
    def span(scale: Scale) -> str:
        return f"({scale[0]:g} to {scale[1]:g})"

    start = "mean of " if len(feed) > 1 else ""
    if scale := common_scale(feed):
        return f"{start}{', '.join(feed)} {span(scale)}"
    return start + ", ".join(f"{column} {span(scale)}" for column, scale in feed.items())


def _mean(columns: list[pd.Series]) -> pd.Series:
    return columns[0] if len(columns) == 1 else pd.concat(columns, axis=1).mean(axis=1)
