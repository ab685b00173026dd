"""Tables in JSON and JSON Lines. Rows are numbered by record, or by line in JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from amda_core.errors import AmdaError
from amda_core.tables.cells import plain_name
from amda_core.tables.grid import Grid

# Numbers stay as they were written, like the cells of any other format.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_json(text: str, file: Path, wanted: Sequence[str]) -> Grid:
    try:
        records = _numbered_records(text, file, wanted)
        rows = {number: _as_row(record, number, file) for number, record in records.items()}
    except RecursionError as error:
        raise AmdaError(f"{file} is nested too deeply to be a table.") from error
    # Not every key of every record: with raters' names as keys, the grid would grow as a square.
    keys = dict.fromkeys(name for row in rows.values() for name in row)
    first, plain_wanted = next(iter(rows.values()), {}), set(map(plain_name, wanted))
    header = [name for name in keys if name in first or plain_name(name) in plain_wanted]
    cells = [[row.get(name, "") for name in header] for row in rows.values()]
    return Grid.of_rows([name.strip() for name in header], cells, list(rows))


def _numbered_records(text: str, file: Path, wanted: Sequence[str]) -> dict[int, Any]:
    first_line, _, rest = text.strip().partition("\n")
    if (
        first_line.rstrip().endswith("}")
        and rest.lstrip().startswith("{")
        and text.lstrip()[0] == "{"
    ):
        lines = enumerate(text.split("\n"), start=1)
        return {number: _parse(line, file, number) for number, line in lines if line.strip()}
    return dict(enumerate(_records_in(_parse(text, file, 1), wanted), start=1))


def _parse(text: str, file: Path, first_line: int) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise AmdaError(
            f"{file}, line {first_line + error.lineno - 1}, column {error.colno} is not valid JSON "
            f"({error.msg}). Correct it, or export the file again."
        ) from error


def _records_in(document: Any, wanted: Sequence[str]) -> list[Any]:
    """The records of a document in any of the shapes that pandas and hand-made files have."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if set(map(plain_name, wanted)).intersection(map(plain_name, document)):
        return _records_of_columns(document) if all(map(_is_nested, values)) else [document]
    lists = [value for value in values if isinstance(value, list) and value]
    if len(wrapped := [value for value in lists if isinstance(value[0], dict)]) == 1:
        return wrapped[0]
    # Keyed by photo: the keys are the first wanted column, unless the records have it themselves.
    key_column = wanted[0] if wanted else "key"
    return [
        {key_column: key} | (value if isinstance(value, dict) else {"value": value})
        for key, value in document.items()
    ]


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _records_of_columns(columns: dict[str, Any]) -> list[Any]:
    records: dict[Any, dict[str, Any]] = {}
    for name, column in columns.items():
        for key, value in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(key, {})[name] = value
    return list(records.values())


def _as_row(record: Any, number: int, file: Path) -> dict[str, str]:
    if not isinstance(record, dict):
        raise AmdaError(
            f"{file}, row {number} is not an object. Write each photo or vote as one, such as "
            '{"file": "a.jpg", "score": 5}.'
        )
    return dict(cell for name, value in record.items() for cell in _flattened(str(name), value))


def _flattened(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Nested values become columns such as `ratings.light` and `score[0]`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flattened(f"{name}.{key}", item)
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _flattened(f"{name}[{position}]", item)
    else:
        yield name, "" if value is None else str(value)
