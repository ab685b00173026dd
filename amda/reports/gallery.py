"""Which rows the gallery holds, and what its script is told about them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from amda_builder.statistics.audit import Audit
from amda_core.folds import draw

# What keeps a report under 25 MB.
MOST_WITH_PICTURES = 2_000
MOST_WITHOUT = 20_000

# Shares of a sample. The rest is drawn at random.
BEST_SCORED, EXTREMES, FAULTY, COPIED = 0.4, 0.15, 0.15, 0.1


def choose_rows(audit: Audit, most: int) -> pd.DataFrame:
    """All the rows if they fit, or else those most worth a look and a random draw of the others."""
    rows = audit.rows
    if len(rows) <= most:
        return rows
    values = [rows[name] for name in audit.labels + audit.scores]
    faults = [excess[excess > 0] for _, excess in audit.excess.items()]
    faults.append(pd.Series(1, audit.problems.index))
    copies = audit.copies["group"].sort_values(kind="stable")
    picks = [
        *_highest([rows[name] for name in audit.scores[:1]], BEST_SCORED * most),
        *_highest([*values, *(-column for column in values)], EXTREMES * most),
        *_highest(faults, FAULTY * most),
        copies.index[: int(COPIED * most)],
        *_highest([pd.Series(draw(rows["id"], 0, "gallery"))], most),
    ]
    return rows.loc[np.sort(pd.unique(np.concatenate(picks))[:most])]


def _highest(columns: Sequence[pd.Series], total: float) -> list[pd.Index]:
    filled = [column for column in columns if len(column)]
    return [column.dropna().nlargest(int(total / len(filled))).index for column in filled]


def gallery_data(audit: Audit, rows: pd.DataFrame, features: Sequence[str]) -> dict[str, Any]:
    """Column by column, which takes a fraction of the bytes of row by row."""
    raised = (audit.excess.loc[rows.index] > 0).assign(
        unreadable=rows.index.isin(audit.problems.index)
    )
    facets = [name for name in ("source", "split", "category") if rows[name].count()]
    sizes = [name for name in ("votes", "width", "height") if name in rows and rows[name].count()]
    groups = audit.copies["group"]
    return {
        "total": len(audit.rows),
        "ids": rows["id"].tolist(),
        "facets": {name: _facet(rows[name]) for name in facets},
        "flags": {
            name: np.flatnonzero(rows).tolist() for name, rows in raised.items() if rows.any()
        },
        "labels": {name: _numbers(rows[name]) for name in audit.scores + audit.labels},
        "features": {name: _numbers(rows[name]) for name in (*features, *sizes)},
        "copies": _numbers(groups.groupby(groups).transform("size").reindex(rows.index)),
        "lesserCopies": np.flatnonzero(rows.index.isin(audit.lesser_copies)).tolist(),
        "scored": bool(audit.scores),
        "rated": bool(audit.labels),
    }


def _facet(values: pd.Series) -> dict[str, list[Any]]:
    codes, names = pd.factorize(values.astype("string"), sort=True)
    return {"names": names.tolist(), "codes": codes.tolist()}


def _numbers(values: pd.Series) -> list[float | None]:
    rounded = values.to_numpy(float, na_value=np.nan).round(4).tolist()
    return [
        int(value) if value.is_integer() else value if math.isfinite(value) else None
        for value in rounded
    ]
