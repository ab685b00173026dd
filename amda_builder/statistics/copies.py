"""What the groups of copies say about a dataset."""

from typing import Any

import pandas as pd

from amda_core.ranks import srocc


def has_copy(rows: pd.DataFrame) -> pd.Series:
    return rows["group"].notna() & rows["group"].duplicated(keep=False)


def count_copies(copies: pd.DataFrame) -> dict[str, int]:
    """Count rows that have a copy, and those whose copy is in another source or split."""
    groups = copies.groupby("group", sort=False)
    return {
        "groups": groups.ngroups,
        "rows": len(copies),
        "in_another_source": int((groups["source"].transform("nunique") > 1).sum()),
        "in_another_split": int((groups["split"].transform("nunique") > 1).sum()),
    }


def source_agreement(copies: pd.DataFrame, labels: list[str]) -> list[dict[str, Any]]:
    """How alike each two sources rate the photos that they share."""
    ratings = copies.groupby(["source", "group"], observed=True)[labels].mean().reset_index()
    ratings["source"] = ratings["source"].astype(str)
    results = []
    for label in labels:
        rated = ratings[["group", "source", label]].set_axis(["group", "source", "rating"], axis=1)
        pairs = rated.dropna().merge(rated.dropna(), on="group")
        pairs = pairs[pairs["source_x"] < pairs["source_y"]]
        results += [
            {
                "sources": list(sources),
                "label": label,
                "n": len(shared),
                "srocc": srocc(shared["rating_x"], shared["rating_y"]),
                "mean_difference": float((shared["rating_x"] - shared["rating_y"]).mean()),
            }
            for sources, shared in pairs.groupby(["source_x", "source_y"])
        ]
    return results


def lesser_copies(copies: pd.DataFrame, score: str | None) -> pd.Index:
    """Every copy but the best of its group: the highest in `score`, and then the largest."""
    pixels = copies.reindex(columns=["width", "height"]).astype(float).prod(axis=1, min_count=2)
    merit = pd.DataFrame({"score": copies[score] if score else 0, "pixels": pixels})
    groups = copies["group"][merit.sort_values(["score", "pixels"], ascending=False).index]
    return groups.index[groups.duplicated()].sort_values()
