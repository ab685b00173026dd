"""Writing tables of results: Parquet, or CSV that is safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from amda_core.errors import AmdaError
from amda_core.files import StrPath, replacing

TABLE_SUFFIXES = (".parquet", ".csv")
FORMULA_START = r"^([=+\-@\t\r])"


def write_table(frame: pd.DataFrame, path: StrPath) -> None:
    """Write Parquet or CSV, by the suffix, in place of any earlier file and never by halves."""
    check_table_name(path)
    with replacing(path) as draft:
        if Path(path).suffix.lower() == ".csv":
            # Arrow's writer is several times as fast as that of pandas.
            table = pa.Table.from_pandas(spreadsheet_safe(frame), preserve_index=False)
            pyarrow.csv.write_csv(table, draft)
        else:
            frame.to_parquet(draft, index=False)


def check_table_name(path: StrPath) -> None:
    if Path(path).suffix.lower() not in TABLE_SUFFIXES:
        raise AmdaError(f"{path} should end in .parquet or .csv, to say which format to write.")


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text that starts like a formula, and give bytes in hexadecimal."""
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = _safe_text(frame[name])
    return safe.set_axis(_safe_text(pd.Series(frame.columns, dtype=object)), axis="columns")


def _safe_text(values: pd.Series) -> pd.Series:
    if values.dtype == object:
        values = values.map(lambda value: value.hex() if isinstance(value, bytes) else value)
    return values.astype("string[pyarrow]").str.replace(FORMULA_START, r"'\1", regex=True)
