"""Which photos cannot be used, and why."""

import os
from functools import cache

import numpy as np
import pandas as pd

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
    """Listing each folder once is several times faster than asking for each file."""
    files_in = cache(_files_in)

    def is_missing(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        listed = files_in(folder)
        # Some file systems find a name whatever its letter case or Unicode form.
        return listed is None or not (name in listed or os.path.isfile(path))  # noqa: PTH113

    return paths.index[np.fromiter(map(is_missing, paths.to_numpy(object)), bool)]


def _files_in(folder: str) -> set[str] | None:
    """None if the folder itself has gone."""
    try:
        with os.scandir(f"{folder}/") as entries:
            return {entry.name for entry in entries if entry.is_file()}
    except FileNotFoundError:
        return None
    except OSError:
        return set()
