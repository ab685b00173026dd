"""Anyone's own ratings: a table with a row per image or a row per vote."""

import unicodedata

import pandas as pd

from amda_builder.sources.image_files import ImageFiles
from amda_builder.sources.kind import COUNT, Kind, Reading
from amda_builder.sources.split_names import split_names
from amda_core.columns import look_up
from amda_core.errors import AmdaError
from amda_core.manifest import is_reserved
from amda_core.progress import counted
from amda_core.tables import TEXT, cell_error, plain_name


def read(reading: Reading) -> pd.DataFrame:
    source = reading.source
    if not source.image_column or not reading.feeds:
        raise AmdaError(
            f"To read {source.path}, a recipe must give its `image_column`, and under "
            "[source.labels] each rating's column and scale. `amda init own` writes one to edit."
        )
    rows = _read_columns(reading)
    rows = rows.assign(**_find_images(rows["_name"], reading))
    for column in dict.fromkeys(["category", *reading.needs.group_columns]):
        if column in rows and rows[column].dtype == TEXT:
            rows[column] = _one_spelling_each(rows[column], reading)
    reading.row_per_vote = _has_votes(rows, reading)
    return rows


def _read_columns(reading: Reading) -> pd.DataFrame:
    """The labels and the other columns that the recipe asks for, under the manifest's names."""
    source = reading.source
    asked = _given(
        _name=source.image_column, split=source.split_column, category=source.category_column
    ) | {name: name for name in source.columns}
    counts = _given(
        votes=source.votes_column, spread=source.spread_column, weight=source.weight_column
    )
    numbers = dict.fromkeys(counts.values(), COUNT) | reading.scales
    if both := numbers.keys() & asked.values():
        raise AmdaError(f"{source.path}: the recipe takes {min(both)!r} as text and as numbers.")
    if_there = sorted({"category", *reading.needs.group_columns} - asked.keys() - numbers.keys())
    table = reading.table(
        source.path,
        text=list(dict.fromkeys([*asked.values(), *if_there])),
        numbers=numbers,
        optional=set(if_there) - set(asked.values()),
        missing=source.missing,
        sheet=source.sheet,
        encoding=source.encoding,
    )
    _check_unasked_columns(table, if_there, reading)

    names = {name: name for name in if_there if name in table} | asked | counts
    rows = reading.labels(table).assign(**{role: table[name] for role, name in names.items()})
    if source.split_column:
        rows["split"] = split_names(table[source.split_column], source.path)
    if source.votes_column and (fractions := (rows["votes"] % 1 > 0).to_numpy()).any():
        problem = "not a whole number of votes. Write it without a separator for thousands."
        raise cell_error(table[source.votes_column], fractions.argmax(), source.path, problem)
    return rows


def _given(**columns: str | None) -> dict[str, str]:
    return {role: name for role, name in columns.items() if name}


def _check_unasked_columns(table: pd.DataFrame, if_there: list[str], reading: Reading) -> None:
    for name in if_there:
        if name in table and name != "category" and is_reserved(name):
            raise AmdaError(
                f"`group_by` names {name!r}, which is a column of {reading.source.path} and also "
                "one of the manifest's own. Rename it in the table and in the recipe."
            )
        if name not in table and not is_reserved(name):
            reading.notes.append(f"It has no column {name!r} to group its rows by.")
    if not reading.source.split_column and "split" in map(plain_name, table):
        reading.notes.append('Its column of splits is not used. To keep it: split_column = "split"')


def _find_images(names: pd.Series, reading: Reading) -> dict[str, pd.Series]:
    """Name each row as its file is named, so that no id depends on how the table spells it."""
    source = reading.source
    names = names.str.replace("\\", "/", regex=False).str.removeprefix("./")
    if not (reading.needs.images or (source.images and source.images.is_dir())):
        return {"_name": names}
    reading.images = ImageFiles([source.images or source.path.parent])
    found = reading.images.find(names)
    return {"_name": found.fillna(names), "path": reading.images.whole_paths(found)}


def _one_spelling_each(cells: pd.Series, reading: Reading) -> pd.Series:
    """Give `Beach`, `beach` and `Beach.` the commonest of their spellings, and say so."""
    commonest: dict[str, str] = {}
    changes = {}
    counts = cells.value_counts().sort_index()
    for spelling in counts.sort_values(ascending=False, kind="stable").index:
        key = " ".join(unicodedata.normalize("NFKC", spelling).casefold().split()).rstrip(".")
        if commonest.setdefault(key, spelling) != spelling:
            changes[spelling] = commonest[key]
    if not changes:
        return cells
    rare, usual = next(iter(changes.items()))
    reading.notes.append(
        f"{counted(cells.isin(list(changes)).sum(), 'value')} of {cells.name} got the commoner "
        f"spelling of the same word, such as {usual!r} for {rare!r}."
    )
    return look_up(cells, changes).fillna(cells)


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
