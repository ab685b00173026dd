"""Choosing rows: lists of ids, and each source's filters and cap."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from amda_builder.part import Part
from amda_core.columns import is_among
from amda_core.errors import AmdaError
from amda_core.folds import draw
from amda_core.progress import log
from amda_core.tables import TEXT, plain_name, read_text, to_text


def apply_lists(parts: list[Part], include: Sequence[Path], exclude: Sequence[Path]) -> None:
    if not (include or exclude):
        return
    known = pd.concat(part.rows["id"] for part in parts)
    included, excluded = _read_ids(include, known), _read_ids(exclude, known)
    for part in parts:
        if include:
            part.leave_out(~is_among(part.rows["id"], included), "not in `include`")
        part.leave_out(is_among(part.rows["id"], excluded), "in `exclude`")


def _read_ids(files: Sequence[Path], known: pd.Series) -> pd.Series:
    lists = [pd.Series(dtype=TEXT)]
    for file in files:
        if not file.is_file():
            raise AmdaError(f"{file} does not exist. It should be a text file with an id per line.")
        ids = to_text(pd.Series(read_text(file).split("\n"), dtype=TEXT)).dropna()
        unknown = ids[~is_among(ids, known)]
        if len(unknown):
            problem = (
                f"{file}: {len(unknown):,} of its {len(ids):,} ids are in no source, such as "
                f"{unknown.iloc[0]!r} on line {unknown.index[0] + 1}. An id looks like "
                f"{known.iloc[0]!r}."
            )
            if len(unknown) == len(ids):
                raise AmdaError(f"{problem} Write one per line.")
            log.warning(problem)
        lists.append(ids)
    return pd.concat(lists)


def apply_filters(parts: list[Part], seed: int) -> None:
    """Filter and cap one source. The release comes as several parts, under one set of settings."""
    source = parts[0].source
    if source.score_range:
        low, high = source.score_range
        for part, scores in zip(parts, _column(parts, "overall", "score_range"), strict=True):
            # Rounded, or a rating right on a bound could fall to either side.
            part.leave_out(~scores.round(12).between(low, high), "outside `score_range`")
    if source.min_votes:
        for part, votes in zip(parts, _column(parts, "votes", "min_votes"), strict=True):
            part.leave_out(~(votes.astype(float) >= source.min_votes), "below `min_votes`")
    if source.categories:
        _keep_categories(parts, source.categories)
    if source.cap:
        _cap(parts, source.cap, seed)


def _column(parts: list[Part], name: str, setting: str) -> list[pd.Series]:
    columns = [part.rows.reindex(columns=[name])[name] for part in parts]
    if any(len(column) for column in columns) and not any(column.count() for column in columns):
        raise AmdaError(
            f"The source {parts[0].source.name!r} has no {name!r} for `{setting}` to go by. "
            "Remove that setting from it."
        )
    return columns


def _keep_categories(parts: list[Part], wanted: list[str]) -> None:
    columns = _column(parts, "category", "categories")
    present = {name for column in columns for name in column.dropna().unique()}
    chosen = []
    for name in wanted:
        chosen += (fits := [other for other in present if plain_name(other) == plain_name(name)])
        if present and not fits:
            raise AmdaError(
                f"The source {parts[0].source.name!r} has no photo in the category {name!r}. "
                f"Choose from: {', '.join(sorted(present)[:80])}."
            )
    for part, column in zip(parts, columns, strict=True):
        part.leave_out(~column.isin(chosen), "not in `categories`")


def _cap(parts: list[Part], most: int, seed: int) -> None:
    """Keep a seeded sample, in which rows that have their image come first."""
    lots = [
        draw(part.rows["id"], seed, "cap")
        + (part.rows["path"].isna() if "path" in part.rows else 0)
        for part in parts
    ]
    beyond = pd.Series(np.concatenate(lots)).rank(method="first").to_numpy() > most
    ends = np.cumsum([len(part.rows) for part in parts])
    for part, unwanted in zip(parts, np.split(beyond, ends[:-1]), strict=True):
        part.leave_out(unwanted, "beyond `cap`")
