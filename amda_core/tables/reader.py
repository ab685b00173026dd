"""Reading a table of any format into named columns of text and numbers."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.tables.binary import read_parquet, read_workbook
from amda_core.tables.cells import ANY_NUMBER, Scale, plain_name, to_numbers, to_text
from amda_core.tables.grid import Grid
from amda_core.tables.header import locate_column, missing_columns_error
from amda_core.tables.records import read_json
from amda_core.tables.text import read_separated, read_spaced, read_text

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
JSON = {".json", ".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq"}
SUMMARY_WORDS = {"total", "totals", "grandtotal", "sum", "mean", "average"}

Numbers = Mapping[str, Scale] | Sequence[str]


def read_table(
    file: StrPath,
    *,
    text: Sequence[str] = (),
    numbers: Numbers = (),
    optional: Collection[str] = (),
    missing: Collection[str] = (),
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
    lenient: bool = False,
) -> pd.DataFrame:
    """Read a table as people save them. The index is each row's number in the file.

    The columns named in `text` and `numbers` are found whatever their letter case and spacing,
    below any title, and come back under the names asked for. Other columns follow, as raw text.

    Args:
        text: Columns to give as trimmed text, null where empty. Nothing is retyped: 007 stays 007.
        numbers: Columns to give as floats; as a mapping, with the range that each must lie in.
        optional: Those of the above that may be absent.
        missing: Further ways in which this file writes "no number", such as "-1".
        sheet: A workbook's sheet. By default, the one with the columns.
        lenient: For files with known flaws: take the first of two sheets or columns that fit,
            and ignore cells beyond the header.
    """
    file = _existing(file)
    wanted = [*text, *numbers]
    suffix = file.suffix.lower()
    if suffix in WORKBOOKS:
        grid = read_workbook(file, wanted, sheet, first=lenient)
    elif suffix in PARQUET:
        grid = read_parquet(file)
    elif suffix in JSON:
        grid = read_json(read_text(file, encoding), file, wanted)
    else:
        grid = read_separated(read_text(file, encoding), file, wanted, ragged=lenient)
    if not grid.header:
        raise _empty_error(file)

    positions = {name: locate_column(name, grid.header, file, first=lenient) for name in wanted}
    if absent := [name for name, at in positions.items() if at is None and name not in optional]:
        raise missing_columns_error(absent, grid.header, file)
    found = {name: at for name, at in positions.items() if at is not None}
    grid = grid.without_blank_rows()
    if text and text[0] in found:
        _refuse_summary(grid.cells.tail(1), found[text[0]], file)
    return _named_columns(grid, file, found, numbers, missing)


def read_list(
    file: StrPath, names: Sequence[str], *, numbers: Numbers = (), missing: Collection[str] = ()
) -> pd.DataFrame:
    """Like `read_table`, for values with spaces between them and no header."""
    file = _existing(file)
    grid = read_spaced(read_text(file), file, list(names))
    if grid.cells.empty:
        raise _empty_error(file)
    positions = {name: at for at, name in enumerate(names)}
    return _named_columns(grid, file, positions, numbers, missing)


def _existing(file: StrPath) -> Path:
    file = Path(file)
    if not file.is_file():
        what = "is a folder, not a table" if file.is_dir() else "does not exist"
        raise AmdaError(f"{file} {what}. Name a CSV, TSV, XLSX, JSON, JSON Lines or Parquet file.")
    return file


def _empty_error(file: Path) -> AmdaError:
    return AmdaError(f"{file} is empty. Export or download it again.")


def _refuse_summary(last_row: pd.DataFrame, name_column: int, file: Path) -> None:
    for number, cells in last_row.fillna("").iterrows():
        name = cells[name_column].strip() or next(cell for cell in cells if cell.strip())
        if plain_name(name).rstrip(":") in SUMMARY_WORDS:
            raise AmdaError(f"{file}, row {number} ({name!r}) sums up the table. Remove that row.")


def _named_columns(
    grid: Grid, file: Path, positions: Mapping[str, int], numbers: Numbers, missing: Collection[str]
) -> pd.DataFrame:
    scales = numbers if isinstance(numbers, Mapping) else dict.fromkeys(numbers, ANY_NUMBER)
    columns = {}
    for name, at in positions.items():
        cells = grid.cells[at].rename(name)
        columns[name] = (
            to_numbers(cells, file, scales[name], missing) if name in scales else to_text(cells)
        )
    for at, name in enumerate(grid.header):
        if at not in positions.values():
            columns.setdefault(name, grid.cells[at])
    return pd.DataFrame(columns, copy=False)
