"""Putting what was measured into a manifest's rows."""

from collections.abc import Mapping

import pandas as pd

from amda_core.progress import counted, log

# These describe the file that the manifest's groups and splits were made from.
FROM_THE_BUILD = ("path", "sha256", "width", "height", "error")
NOT_IN_THE_BUILD = "unreadable when the manifest was built; build it again to use this photo"


def with_columns(
    rows: pd.DataFrame, measured: pd.DataFrame, names: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Join the runner's table, which has a row for each row that has a `path`."""
    has_photo = rows["path"].notna()
    measured = measured.set_axis(rows.index[has_photo]).reindex(rows.index)
    errors = measured["error"].astype("string").where(has_photo, rows["error"].astype("string"))
    if "sha256" in rows:
        # Such a photo was never compared with the others, so it may be a copy across a split.
        is_new = has_photo & errors.isna() & rows["error"].notna() & rows["width"].isna()
        errors = errors.mask(is_new, NOT_IN_THE_BUILD)
        _warn_of_changes(rows, measured)
    columns = measured.drop(columns=list(FROM_THE_BUILD), errors="ignore")
    return rows.assign(error=errors, **columns.rename(columns=names or {}))


def _warn_of_changes(rows: pd.DataFrame, measured: pd.DataFrame) -> None:
    differs = rows["sha256"].astype("string") != measured["sha256"].astype("string")
    changed = rows["path"][differs.fillna(False) & rows["error"].isna()]
    if len(changed):
        log.warning(
            f"{counted(len(changed), 'photo')} changed since the manifest was built, such as "
            f"{changed.iloc[0]}. Build it again to bring its other columns up to date."
        )
