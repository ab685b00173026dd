"""Tables in workbooks and Parquet files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from amda_core.errors import AmdaError
from amda_core.tables.cells import TEXT
from amda_core.tables.grid import Grid
from amda_core.tables.header import ROWS_SEARCHED, find_header


def read_workbook(file: Path, wanted: Sequence[str], sheet: str | None, *, first: bool) -> Grid:
    """Read the named sheet, or else the one that has the wanted columns."""
    try:
        with CalamineWorkbook.from_path(file) as workbook:
            if sheet is not None and sheet not in workbook.sheet_names:
                names = ", ".join(workbook.sheet_names)
                raise AmdaError(f"{file} has no sheet {sheet!r}. Its sheets are {names}.")
            name = sheet or _choose_sheet(workbook, file, wanted, first=first)
            rows = _sheet_rows(workbook, name, fill_merged=file.suffix.lower() != ".ods")
    except CalamineError as error:
        raise AmdaError(f"{file} is not a readable workbook ({error}). Save it again.") from error
    header = find_header(rows[:ROWS_SEARCHED], wanted)
    below = header.position + 1
    return Grid.of_rows(header.names, rows[below:], range(below + 1, len(rows) + 1))


def read_parquet(file: Path) -> Grid:
    try:
        table = pq.read_table(file)
    except (pa.ArrowException, OSError) as error:
        raise AmdaError(f"{file} is not a readable Parquet file ({error}).") from error
    header: list[str] = []
    cells = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        # Lists, structures and image bytes have no text form, and hold no name or rating.
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            cells[len(header)] = pd.array(_as_text(column), dtype=TEXT)
            header.append(name.strip())
    return Grid(header, pd.DataFrame(cells, index=pd.RangeIndex(1, len(table) + 1)))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        with suppress(pa.ArrowInvalid):  # A long id stored as a float must not become 1e+10.
            column = column.cast(pa.int64())
    return column.cast(pa.large_string())


def _choose_sheet(
    workbook: CalamineWorkbook, file: Path, wanted: Sequence[str], *, first: bool
) -> str:
    names = [
        sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
    ]
    if len(names) == 1:
        return names[0]
    found = {
        name: find_header(_sheet_rows(workbook, name, ROWS_SEARCHED), wanted).wanted_found
        for name in names
    }
    best = [name for name in names if found[name] == max(found.values())]
    if len(best) > 1 and found[best[0]] and not first:
        raise AmdaError(
            f"{file} has the same columns on the sheets {' and '.join(map(repr, best))}. "
            f'Choose one in the recipe: sheet = "{best[0]}".'
        )
    return best[0]


def _sheet_rows(
    workbook: CalamineWorkbook, name: str, most: int | None = None, *, fill_merged: bool = False
) -> list[list[str]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=fill_merged)
    rows = [
        list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False, nrows=most)
    ]
    # A name merged down beside its votes belongs to each of them.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if fill_merged else ():
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row):
                row[column] = rows[top][column]
    return rows


def _cell_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
