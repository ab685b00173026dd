"""Train, validation and test splits that leak no copy and stay put when data is added."""

from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from amda_core.errors import AmdaError
from amda_core.folds import draw, grouping_column, hash_of_ids, inseparable
from amda_core.manifest import SPLITS
from amda_core.progress import counted

# Splits are worked on as their positions in SPLITS, so that the highest is the maximum.
NONE, TRAIN, VALID, TEST = -1, 0, 1, 2


class SplitSettings(BaseModel):
    """A recipe's `[split]` section."""

    model_config = ConfigDict(extra="forbid")

    seed: int = 0
    valid: float = Field(0.1, ge=0, le=1)  # shares of the rows that have no official split
    test: float = Field(0.1, ge=0, le=1)
    keep_official: bool = False  # never move a row out of its source's own split; count the leaks
    group_by: str | None = None  # a column, such as the photographer, whose values are not parted
    hold_out: list[str] = []  # sources that are the whole test set
    folds: int | None = Field(None, ge=2)  # adds the column `fold`

    @field_validator("hold_out", mode="before")
    @classmethod
    def _one_name_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.valid + self.test > 1:
            raise ValueError("valid and test are shares of the rows, and add up to more than 1")
        return self


class SplitReport(BaseModel):
    """What keeping groups together took."""

    moved: dict[str, int]  # "train to test" -> rows that followed their group
    moved_official: int  # how many of those left a split that their source gave them
    leaks: int  # validation and test rows whose group is also in a lower split

    def notes(self) -> list[str]:
        """What a build should tell its user, a sentence each."""
        notes = []
        if self.moved:
            moves = ", ".join(f"{count:,} from {move}" for move, count in self.moved.items())
            notes.append(
                f"{counted(sum(self.moved.values()), 'row')} moved to keep groups whole ({moves}), "
                f"{self.moved_official:,} out of an official split. "
                "The column moved_from marks them."
            )
        if self.leaks:
            notes.append(
                f"Official splits were kept, and they leak: {self.leaks:,} validation or test rows "
                "share their group with a lower split."
            )
        return notes


def assign_splits(rows: pd.DataFrame, settings: SplitSettings) -> tuple[pd.DataFrame, SplitReport]:
    """Fill `split`, which comes in as the source's own or null. Needs `id`, `source`, `group`."""
    units = inseparable(rows, settings.group_by)
    names = _names_to_hash(rows, settings.group_by)
    official = _positions(rows["split"])
    own = np.where(official == NONE, _drawn_splits(names, settings), official)
    fixed = (official != NONE) & settings.keep_official
    if settings.hold_out:
        held_out = _held_out(rows["source"], settings.hold_out)
        own = np.where(held_out, TEST, np.where(fixed, own, np.minimum(own, VALID)))
        fixed |= held_out

    # Free rows follow the fixed ones of their group, if any: a higher split would add a leak.
    anchor = _highest(np.where(fixed, own, NONE), units)
    final = np.where(fixed, own, np.where(anchor == NONE, _highest(own, units), anchor))

    rows = rows.assign(split=_words(final), moved_from=_words(np.where(final == own, NONE, own)))
    if settings.folds is not None:
        drawn = (draw(names, settings.seed, "fold") * settings.folds).astype(np.int64)
        rows["fold"] = _highest(drawn, units)
    moves = np.bincount(own * len(SPLITS) + final, minlength=len(SPLITS) ** 2)
    return rows, SplitReport(
        moved={
            f"{SPLITS[old]} to {SPLITS[new]}": int(count)
            for (old, new), count in np.ndenumerate(moves.reshape(len(SPLITS), -1))
            if count and old != new
        },
        moved_official=int(((final != own) & (official != NONE)).sum()),
        leaks=int((final > TEST - _highest(TEST - final, units)).sum()),
    )


def summary(rows: pd.DataFrame) -> str:
    """The splits of a finished manifest, in a line."""
    counts = rows["split"].value_counts()
    sizes = ", ".join(f"{counts.get(split, 0):,} {split}" for split in SPLITS)
    test_ids = rows["id"][rows["split"] == "test"].tolist()
    return f"Splits: {sizes}. Hash of the test ids: {hash_of_ids(test_ids)}."


def _names_to_hash(rows: pd.DataFrame, group_by: str | None) -> pd.Series:
    # A theme is drawn once for all its rows: the highest of many draws would always be test.
    if group_by is None:
        return rows["id"]
    return grouping_column(rows, group_by).fillna(rows["id"])


def _drawn_splits(names: pd.Series, settings: SplitSettings) -> np.ndarray:
    lots = draw(names, settings.seed, "split")
    return TEST - np.digitize(lots, [settings.test, settings.test + settings.valid])


def _held_out(sources: pd.Series, names: list[str]) -> np.ndarray:
    present = sources.unique().tolist()
    chosen: list[str] = []
    for name in names:
        # "amd-a" stands for all of "amd-a:aadb", "amd-a:eva" and so on.
        matches = [source for source in present if name in (source, source.partition(":")[0])]
        if not matches:
            raise AmdaError(
                f"[split] hold_out names {name!r}, but the sources are: {', '.join(present)}."
            )
        chosen += matches
    if set(chosen) == set(present):
        raise AmdaError("[split] hold_out names every source, which leaves nothing to train on.")
    return sources.isin(chosen).to_numpy(dtype=bool)


def _highest(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each row, the highest value in its unit."""
    highest = np.full(len(units), NONE, values.dtype)
    np.maximum.at(highest, units, values)
    return highest[units]


def _positions(splits: pd.Series) -> np.ndarray:
    codes, names = pd.factorize(splits)
    return np.array([*map(SPLITS.index, names), NONE])[codes]


def _words(positions: np.ndarray) -> pd.api.extensions.ExtensionArray:
    words = pa.array(SPLITS, pa.large_string()).take(pa.array(positions, mask=positions == NONE))
    return pd.arrays.ArrowStringArray(words)
