"""Which rows show the same photograph."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from amda_core.folds import connect, equal_pairs
from amda_core.manifest import SPLITS

EXACT_KEYS = ("sha256", "photo_key")


class DuplicateSettings(BaseModel):
    """A recipe's `[duplicates]` section."""

    model_config = ConfigDict(extra="forbid")

    similar: bool = True  # join edited copies too, not only equal files and equal ids
    drop: bool = False  # keep one row of each group


def group_copies(rows: pd.DataFrame, settings: DuplicateSettings) -> pd.Series:
    """Name each row's group by the lowest `id` in it.

    Rows are joined by whichever of `sha256`, `photo_key` and `fingerprint` they have.
    """
    keys = {key: rows[key] for key in EXACT_KEYS if key in rows}
    if "sha256" in keys and "error" in rows:
        # Failed downloads are often the same bytes (none, or an error page), yet not one photo.
        keys["sha256"] = keys["sha256"].where(rows["error"].isna())
    links = [equal_pairs(key) for key in keys.values()]
    if settings.similar and "fingerprint" in rows and rows["fingerprint"].notna().any():
        # Imports OpenCV and Faiss, which a build of labels alone does without.
        from feature_extractors.copies.search import matching_pairs

        links.append(matching_pairs(rows["fingerprint"]))

    groups = connect(len(rows), links)
    copies = np.flatnonzero(np.bincount(groups)[groups] > 1)
    by_id = copies[rows["id"].iloc[copies].argsort().to_numpy()]
    lowest, others = equal_pairs(pd.Series(groups[by_id]))
    named_after = np.arange(len(rows))
    named_after[by_id[others]] = by_id[lowest]
    return pd.Series(rows["id"].array.take(named_after), index=rows.index, name="group")


def spare_copies(rows: pd.DataFrame) -> pd.Series:
    """Mark all rows of each group but one, once splits are assigned.

    The row that stays is a readable one, in the group's highest split, of the earliest source.
    """
    preference = pd.DataFrame(
        {
            "unreadable": rows["error"].notna() if "error" in rows else False,
            "lowness": rows["split"].map({split: -rank for rank, split in enumerate(SPLITS)}),
            "group": rows["group"],
        }
    ).reset_index(drop=True)
    spare = preference.sort_values(["unreadable", "lowness"], kind="stable").duplicated("group")
    return spare.sort_index().set_axis(rows.index)
