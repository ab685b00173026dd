"""Which rows and columns of a manifest an export gets."""

from collections.abc import Iterator

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.folds import draw
from amda_core.manifest import SPLITS
from amda_core.progress import log


def without(rows: pd.DataFrame, unwanted: pd.Series, reason: str) -> pd.DataFrame:
    if unwanted.all():
        raise AmdaError(f"There is nothing to export: all {len(rows):,} rows {reason}.")
    if unwanted.any():
        log.warning(f"Rows left out because they {reason}: {unwanted.sum():,}.")
    return rows[~unwanted]


def with_photos(rows: pd.DataFrame) -> pd.DataFrame:
    if rows["path"].isna().all():
        raise AmdaError(
            "This format holds images, and the manifest has none. Build it without "
            "--labels-only, or export to csv or amd-a-csv."
        )
    return without(rows, rows["path"].isna() | rows["error"].notna(), "have no readable photo")


def shuffled(rows: pd.DataFrame) -> pd.DataFrame:
    """Streaming clients shuffle only within a window, and a manifest is in order of source."""
    return rows.iloc[draw(rows["id"], 0, "export").argsort(kind="stable")]


def by_split(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The splits that have rows."""
    for split in SPLITS:
        if len(part := rows[rows["split"] == split]):
            yield split, part


def metadata(rows: pd.DataFrame) -> pd.DataFrame:
    """What travels with an image: no path of this machine, and nothing that only amda reads."""
    return rows.drop(columns=["path", "error", "fingerprint"], errors="ignore")
