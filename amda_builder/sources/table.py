"""Anyone's own ratings: a table with a row per image or a row per vote."""

import unicodedata
from pathlib import Path

import pandas as pd

from amda_builder.columns import look_up
from amda_builder.sources.image_files import ImageFiles
from amda_builder.sources.kind import COUNT, Kind, Reading
from amda_core.errors import AmdaError
from amda_core.manifest import is_reserved
from amda_core.tables import TEXT, plain_name

SPLIT_WORDS = {
    "train": "train",
    "training": "train",
    "valid": "valid",
    "validation": "valid",
    "val": "valid",
    "dev": "valid",
    "test": "test",
    "testing": "test",
}
SUMMARY_WORDS = {"total", "totals", "grandtotal", "sum", "mean", "average"}


def read(reading: Reading) -> pd.DataFrame:
    source = reading.source
    table, roles = _read_columns(reading)
    rows = reading.labels(table).assign(**{role: table[name] for role, name in roles.items()})
    rows = rows.assign(**_find_images(rows["_name"], reading))
    if source.split_column:
        rows["split"] = split_names(table[source.split_column], source.path)
    elif "split" in map(plain_name, table):
        reading.notes.append('Its column of splits is not used. To keep it: split_column = "split"')
    for column in rows.columns.intersection(["category", *reading.needs.group_columns]):
        rows[column] = _one_spelling_each(rows[column], reading)
    if len(rows) and _is_summary(rows.iloc[-1]):
        rows.loc[rows.index[-1], "_left_out"] = "a summary below the table"
    reading.row_per_vote = _has_votes(rows, reading)
    return rows


def _read_columns(reading: Reading) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table, and which of its columns becomes which of the manifest's."""
    source = reading.source
    if not source.image_column or not reading.feeds:
        raise AmdaError(
            f"To read {source.path}, a recipe must give its `image_column`, and under "
            "[source.labels] each rating's column and scale. `amda init own` writes one to edit."
        )
    if taken := [name for name in source.columns if _is_taken(name, reading)]:
        raise AmdaError(f"`columns` cannot carry {taken[0]!r}: the manifest uses that name itself.")

    wished = ["category", *(n for n in reading.needs.group_columns if not _is_taken(n, reading))]
    asked = _given(
        _name=source.image_column, split=source.split_column, category=source.category_column
    ) | {name: name for name in source.columns}
    text = {name: name for name in wished} | asked
    counts = _given(
        votes=source.votes_column, spread=source.spread_column, weight=source.weight_column
    )
    numbers = dict.fromkeys(counts.values(), COUNT) | reading.scales
    if source.image_column in numbers:
        raise AmdaError(f"{source.image_column!r} cannot be both `image_column` and a rating.")
    table = reading.table(
        source.path,
        text=[
            name
            for name in dict.fromkeys([source.image_column, *text.values()])
            if name not in numbers
        ],
        numbers=numbers,
        optional=set(wished) - set(asked.values()) - set(numbers),
        missing=source.missing,
        sheet=source.sheet,
        encoding=source.encoding,
    )
    return table, {role: name for role, name in (text | counts).items() if name in table}


def _given(**columns: str | None) -> dict[str, str]:
    return {role: name for role, name in columns.items() if name}


def _is_taken(name: str, reading: Reading) -> bool:
    return name in reading.feeds or name.startswith("_") or is_reserved(name)


def _find_images(names: pd.Series, reading: Reading) -> dict[str, pd.Series]:
    """Name each row as its file is named, so that no id depends on how the table spells it."""
    source = reading.source
    names = names.str.replace("\\", "/", regex=False).str.removeprefix("./")
    if not (source.images or reading.needs.images):
        return {"_name": names}
    reading.images = ImageFiles([source.images or source.path.parent])
    found = reading.images.find(names)
    return {"_name": found.fillna(names), "path": reading.images.whole_paths(found)}


def split_names(cells: pd.Series, file: Path) -> pd.Series:
    words = {cell: SPLIT_WORDS.get(plain_name(cell)) for cell in cells.dropna().unique()}
    splits = look_up(cells, words)
    if (unknown := splits.isna() & cells.notna()).any():
        row = unknown.idxmax()
        raise AmdaError(
            f"{file}, row {row}: {cells[row]!r} in column {cells.name!r} is not a split. Write "
            "train, valid or test, or leave the cell empty to have one drawn."
        )
    return splits


def _one_spelling_each(cells: pd.Series, reading: Reading) -> pd.Series:
    """Give `Beach`, `beach` and `Beach.` the commonest of their spellings, and say so."""
    if cells.dtype != TEXT:
        return cells
    commonest: dict[str, str] = {}
    changes = {}
    for spelling in (
        cells.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    ):
        key = " ".join(unicodedata.normalize("NFKC", spelling).casefold().split()).rstrip(".")
        if commonest.setdefault(key, spelling) != spelling:
            changes[spelling] = commonest[key]
    if not changes:
        return cells
    rare, usual = next(iter(changes.items()))
    reading.notes.append(
        f"{cells.isin(list(changes)).sum():,} values of {cells.name} were given the commoner "
        f"spelling of the same word, such as {usual!r} for {rare!r}."
    )
    return look_up(cells, changes).fillna(cells)


def _is_summary(row: pd.Series) -> bool:
    name = row["_name"]
    return (
        pd.isna(row.get("path"))
        and pd.notna(name)
        and plain_name(name).rstrip(":") in SUMMARY_WORDS
    )


def _has_votes(rows: pd.DataFrame, reading: Reading) -> bool:
    """Whether some photo comes with different ratings, and is not just listed twice."""
    repeats = rows[rows["_name"].duplicated(keep=False) & rows["_name"].notna()]
    distinct = repeats.drop_duplicates(["_name", *reading.feeds])["_name"]
    again = distinct[distinct.duplicated()]
    if len(again) and ("votes" in rows or "spread" in rows):
        name = again.iloc[0]
        raise AmdaError(
            f"{reading.source.path}, rows {(distinct == name).idxmax()} and {again.index[0]} give "
            f"{name!r} different ratings. Remove one, or, if each row is one vote, leave "
            "`votes_column` and `spread_column` out of the recipe."
        )
    return len(again) > 0


TABLE = Kind(
    name="table",
    read=read,
    options=[
        "image_column",
        "split_column",
        "category_column",
        "votes_column",
        "spread_column",
        "weight_column",
        "columns",
        "missing",
        "sheet",
        "encoding",
    ],
)
