"""Which photos cannot be used, and why."""

import os
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NOT_FOUND = "file not found"


def problems(rows: pd.DataFrame) -> pd.Series:
    """The `error` of each row that has one, or whose file has gone since it was measured."""
    errors = pd.Series(rows.get("error"), index=rows.index, dtype="string[pyarrow]")
    gone = _missing(rows["path"][errors.isna()].dropna())
    return pd.concat([errors.dropna(), pd.Series(NOT_FOUND, gone, errors.dtype)]).sort_index()


def reasons(errors: pd.Series) -> pd.Series:
    """Each error without its particulars (sizes, paths, a decoder's words), to count them by."""
    general = errors.str.replace(r"(?s)\s*[(:;].*", "", regex=True)
    general = general.str.replace(r"^\d+ x \d+ pixels is ", "", regex=True)
    return general.mask(general.str.endswith(NOT_FOUND), NOT_FOUND)


def _missing(paths: pd.Series) -> pd.Index:
    """Listing each folder once is many times faster than asking for each file."""
    wanted = pa.array(paths, pa.large_string())
    ends = pc.split_pattern(wanted, "/", max_splits=1, reverse=True)
    listed = []
    for folder in pc.list_element(ends, 0).unique().to_pylist():
        with suppress(OSError), os.scandir(f"{folder}/") as entries:
            listed += [entry.path for entry in entries if entry.is_file()]
    # Through bytes, because a stray file's name need not be valid Unicode.
    present = pa.array(map(os.fsencode, listed), pa.large_binary(), size=len(listed))
    found = pc.is_in(wanted.cast(pa.large_binary()), present).to_numpy(zero_copy_only=False)
    # Some file systems find a name whatever its letter case or Unicode form.
    unlisted = paths[~found]
    return unlisted.index[[not exists for exists in map(os.path.isfile, unlisted.tolist())]]
