"""Tables in text files: with a header and any usual separator, or bare lists."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from amda_core.errors import AmdaError
from amda_core.tables.cells import TEXT
from amda_core.tables.grid import Grid
from amda_core.tables.header import ROWS_SEARCHED, Header, find_header

SEPARATORS = ",;\t|= "  # EVA's files use "="
CHARACTERS_SEARCHED = 200_000


def read_text(file: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return file.read_text(encoding)
    except UnicodeError as error:
        raise AmdaError(
            f"{file} is not {encoding.removesuffix('-sig').upper()} text ({error}). Save it as "
            'UTF-8, or give a `table` source its encoding, such as encoding = "cp1252" or "utf-16".'
        ) from error


def read_separated(text: str, file: Path, wanted: Sequence[str], *, ragged: bool) -> Grid:
    separator, header = _find_separator(text[:CHARACTERS_SEARCHED], wanted)
    if header.wanted_found and _is_simply_quoted(text, header):
        cells = _split_evenly(text, separator, len(header.names), skip=header.position + 1)
        if cells is not None:
            return Grid(header.names, cells)

    rows, numbers, width = [], [], len(header.names)
    for number, row in islice(_records(text, separator, file), header.position + 1, None):
        if len(row) > width and header.wanted_found and not ragged and "".join(row[width:]).strip():
            raise AmdaError(
                f"{file}, row {number} has {len(row)} cells under a header of {width}. Put quotes "
                f"round any value that holds {separator!r}, such as a name or a decimal number."
            )
        rows.append(row[:width])
        numbers.append(number)
    return Grid.of_rows(header.names, rows, numbers)


def read_spaced(text: str, file: Path, names: list[str]) -> Grid:
    """Read values with spaces between them and no header. The first may hold spaces itself."""
    cells = _split_evenly(text, " ", len(names), skip=0)
    if cells is not None and not any(column.eq("").any() for _, column in cells.items()):
        return Grid(names, cells)

    lines = enumerate(text.split("\n"), start=1)
    rows = {number: row for number, line in lines if (row := line.rsplit(None, len(names) - 1))}
    for number, row in rows.items():
        if len(row) != len(names):
            raise AmdaError(
                f"{file}, row {number} should have {len(names)} values with spaces between them, "
                f"and has {len(row)}. If the file was cut short or edited, get it again."
            )
    return Grid.of_rows(names, list(rows.values()), list(rows))


def _find_separator(start: str, wanted: Sequence[str]) -> tuple[str, Header]:
    headers = {
        separator: find_header(_first_rows(start, separator), wanted) for separator in SEPARATORS
    }
    # Any title splits at its spaces, so they count only where they reveal more wanted names.
    spaced = headers.pop(" ")
    separator = max(headers, key=lambda separator: headers[separator].likelihood)
    if spaced.wanted_found > headers[separator].wanted_found:
        return " ", spaced
    return separator, headers[separator]


def _first_rows(text: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # Reading the whole file reports it, with its row.
        yield from islice(_reader(text, separator), ROWS_SEARCHED)


def _reader(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _records(text: str, separator: str, file: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number, as a spreadsheet counts them."""
    # Strict, or a quote left open would swallow the rows below it. That forbids padding after one.
    text = re.sub(rf'(?<=[^"]") +(?={re.escape(separator)}|$)', "", text, flags=re.MULTILINE)
    number = 0
    try:
        for number, row in enumerate(_reader(text, separator, strict=True), start=1):
            yield number, row
    except csv.Error as error:
        raise AmdaError(
            f"{file}, row {number + 1}: {error}. Look there for a stray quotation mark."
        ) from error


def _is_simply_quoted(text: str, header: Header) -> bool:
    """Arrow skips rows by lines, and takes a quote after a space for part of the value."""
    header_is_first_line = header.position == 0 and "\n" not in "".join(header.names)
    return '"' not in text or (header_is_first_line and ' "' not in text)


def _split_evenly(text: str, separator: str, width: int, *, skip: int) -> pd.DataFrame | None:
    """The fast way, for rows of one width and one line each. None if the text is not like that."""
    names = [str(at) for at in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if skip + len(table) != text.count("\n") + (not text.endswith("\n")):
        return None
    cells = {at: pd.array(column, dtype=TEXT) for at, column in enumerate(table.columns)}
    return pd.DataFrame(cells, index=pd.RangeIndex(skip + 1, skip + 1 + len(table)))
