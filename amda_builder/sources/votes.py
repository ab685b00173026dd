"""Vote counts that several datasets publish in place of single votes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def summarise_counts(counts: pd.DataFrame, ratings: Sequence[float]) -> pd.DataFrame:
    """The `mean`, `votes` and `spread` of a histogram per row, with a column for each rating."""
    votes, total, squares = np.zeros((3, len(counts)))
    for (_, column), rating in zip(counts.items(), ratings, strict=True):
        count = column.to_numpy()
        votes += count
        total += rating * count
        squares += rating**2 * count
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(votes > 0, total / votes, np.nan)
        spread = np.sqrt(np.maximum(squares / votes - mean**2, 0))
    return pd.DataFrame({"mean": mean, "votes": votes, "spread": spread}, index=counts.index)
