"""Another tool's scores, read from a table and joined to the rows of a manifest."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from amda_core.columns import is_among
from amda_core.errors import AmdaError
from amda_core.tables import plain_name, read_table, to_numbers

NAME_COLUMNS = ("id", "path", "file", "filename", "file_name", "image", "image_name", "name")
LONE_SCORE_COLUMNS = ("prediction", "predicted", "score")


def read_scores(file: Path, rows: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """A column for each of `labels` that the file scores, indexed like `rows`; NaN if unlisted."""
    headers = {label: f"predicted_{label}" for label in labels}
    possible = [*NAME_COLUMNS, *headers.values(), *labels, *LONE_SCORE_COLUMNS]
    possible = list({plain_name(name): name for name in reversed(possible)}.values())
    table = read_table(file, text=possible, optional=possible)
    columns = _score_columns(table, labels)
    name_column = next((name for name in NAME_COLUMNS if name in table), None)
    if name_column is None or not columns:
        raise AmdaError(
            f"{file} needs a column that names the photo (id, path or file) and a column of scores "
            f"({', '.join(headers.values())}, or just score). It has: {', '.join(table) or 'none'}."
        )
    table = table[table[name_column].notna()]
    scores = pd.DataFrame({label: to_numbers(table[name], file) for label, name in columns.items()})
    theirs, ours = _best_spelling(table[name_column], file, rows)
    _check_join(file, theirs, ours, scores, rows)
    return scores.groupby(theirs).first().reindex(ours).set_axis(rows.index)


def _score_columns(table: pd.DataFrame, labels: Sequence[str]) -> dict[str, str]:
    """Label -> column. Beside a column that is marked as predicted, `overall` is a rating."""
    main_label = "overall" if "overall" in labels else labels[0]
    marked = {label: f"predicted_{label}" for label in labels if f"predicted_{label}" in table}
    lone = [name for name in LONE_SCORE_COLUMNS if name in table]
    plain = {label: label for label in labels if label in table}
    return marked or (plain | {main_label: lone[0]} if lone else plain)


def _best_spelling(names: pd.Series, file: Path, rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    tried = []
    for theirs, ours in _spellings(names, file, rows):
        tried.append((is_among(theirs, ours).sum(), (theirs, ours)))
        if tried[-1][0] == len(names):
            break
    return max(tried, key=lambda each: each[0])[1]


def _spellings(
    names: pd.Series, file: Path, rows: pd.DataFrame
) -> Iterator[tuple[pd.Series, pd.Series]]:
    """The file's and the manifest's names of the photos in several ways, the most exact first."""
    yield names, rows["id"]
    names = names.str.replace("\\", "/")
    folder = file.resolve().parent
    paths = names.map(lambda name: os.path.normpath(os.path.join(folder, name)))  # noqa: PTH118
    yield paths.str.replace(os.sep, "/"), rows["path"]
    in_source = rows["id"].str.replace(r"^[^/]*/", "", regex=True)
    yield names, in_source
    shortened = names, rows["path"].fillna(in_source)
    for dropped in (r"^.*/", r"\.[A-Za-z]{3,4}$"):  # the folder, then the extension
        theirs, ours = (side.str.replace(dropped, "", regex=True) for side in shortened)
        shortened = theirs, ours
        yield shortened


def _check_join(
    file: Path, theirs: pd.Series, ours: pd.Series, scores: pd.DataFrame, rows: pd.DataFrame
) -> None:
    matched = is_among(ours, theirs)
    if not matched.any():
        raise AmdaError(
            f"{file} names none of the manifest's photos. Name them by id, such as "
            f"{rows['id'].iloc[0]}, or by file."
        )
    shared = matched & ours.duplicated(keep=False)
    photos = rows["group"][shared].groupby(ours[shared]).nunique()
    if (photos > 1).any():
        raise AmdaError(
            f"{file} scores {photos.idxmax()}, but the manifest has several photos of that name. "
            "Name the photos by their id in the manifest."
        )
    repeated = is_among(theirs, ours) & theirs.duplicated(keep=False)
    disputed = scores[repeated].groupby(theirs).nunique().max(axis="columns")
    if (disputed > 1).any():
        lines = theirs.index[theirs == disputed.idxmax()]
        raise AmdaError(
            f"{file}, rows {lines[0]} and {lines[-1]}: {disputed.idxmax()} has several scores. "
            "Keep one."
        )
