"""A source's share of a manifest: a row per photo, and an account of the rows that went."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from amda_builder.labels import common_scale, describe, to_unit
from amda_builder.sources.kind import Reading
from amda_builder.sources.settings import Source
from amda_core.columns import look_up, repeated
from amda_core.errors import AmdaError
from amda_core.manifest import SPLITS, SourceInfo
from amda_core.progress import counted
from amda_core.tables import TEXT

TEXT_COLUMNS = ("_name", "_file", "split", "category", "path")


@dataclass
class Part:
    """Columns that start with `_` serve the build, and do not reach the manifest."""

    source: Source
    rows: pd.DataFrame
    info: SourceInfo
    averaged: bool = False  # its attributes are already averaged with `overall`

    def leave_out(self, unwanted: ArrayLike, reason: str) -> None:
        unwanted = np.asarray(unwanted, dtype=bool)
        if unwanted.any():
            self.rows = self.rows[~unwanted]
            count_left_out(self.info, reason, int(unwanted.sum()))


def count_left_out(info: SourceInfo, reason: str, count: int) -> None:
    info.left_out[reason] = info.left_out.get(reason, 0) + count


def make_part(name: str, listed: pd.DataFrame, reading: Reading) -> Part:
    """Turn what a reader listed into a row for each photo that has a name and some rating."""
    source, kind = reading.source, reading.kind
    info = SourceInfo(
        name=name,
        kind=kind.name,
        credit=source.credit or kind.credit,
        terms=source.terms or kind.terms or _terms_elsewhere(kind.obtained_from),
        checksums=reading.checksums,
        rows_read=len(listed),
    )
    rows = listed.astype({column: TEXT for column in TEXT_COLUMNS if column in listed})
    part = Part(source, rows.reset_index(drop=True), info)
    labels = [label for label in reading.feeds if label in rows]

    if "_left_out" in rows:
        for reason in rows["_left_out"].dropna().unique():
            part.leave_out(part.rows["_left_out"].isin([reason]), reason)
    part.leave_out(part.rows["_name"].isna(), "no image name")
    if labels:
        part.leave_out(part.rows[labels].isna().all(axis=1), "no rating")
    _merge_repeats(part, labels, reading)
    _account_for_labels(part, labels, reading)

    names = part.rows["_name"]
    part.rows = part.rows.assign(id=f"{name}/" + names, source=repeated(name, names.index))
    if kind.ids_from:
        part.rows["photo_key"] = f"{kind.ids_from}/" + names
    return part


def _terms_elsewhere(address: str) -> str:
    return f"As its owners state them: see {address}" if address else ""


def _merge_repeats(part: Part, labels: list[str], reading: Reading) -> None:
    photos, names = pd.factorize(part.rows["_name"])
    if reading.row_per_vote:
        part.rows = _with_mean_votes(part.rows, photos, labels, reading)
        part.info.votes_read = len(photos)
    if len(names) == len(photos):
        return

    rows = part.rows
    again = pd.Series(photos).duplicated().to_numpy()
    if "split" in rows:
        part.rows = rows.assign(split=_highest_split(rows["split"], photos, part.info))
    if reading.row_per_vote:
        part.rows = part.rows[~again]
        part.info.rows_read -= int(again.sum())
        return
    ratings = rows[labels].to_numpy()
    first = ratings[~again][photos]
    differs = ((ratings != first) & ~np.isnan(ratings)).any(axis=1)
    part.leave_out(differs, "listed again with other ratings")
    part.leave_out(again[~differs], "listed twice")


def _with_mean_votes(
    rows: pd.DataFrame, photos: np.ndarray, labels: list[str], reading: Reading
) -> pd.DataFrame:
    by_photo = rows.groupby(photos)
    means = by_photo[[*labels, *(f"raw_{label}" for label in labels)]].transform("mean")
    for label in labels:
        if scale := common_scale(reading.feeds[label]):
            means[label] = to_unit(means[f"raw_{label}"], scale)  # exactly as from a table of means
    votes = by_photo[f"raw_{_main_label(labels)}"]
    means["votes"] = votes.transform("count")
    means["spread"] = votes.transform("std", ddof=0).where(means["votes"] > 1)
    # A photo's theme may stand beside only one of its votes.
    gappy = [name for name in rows if name not in (*means, "split") and rows[name].hasnans]
    return rows.assign(**means, **{name: by_photo[name].transform("first") for name in gappy})


def _main_label(labels: list[str]) -> str:
    """The label whose votes are counted."""
    return "overall" if "overall" in labels else labels[0]


def _highest_split(splits: pd.Series, photos: np.ndarray, info: SourceInfo) -> pd.Series:
    ranks = pd.Series(pd.Categorical(splits, SPLITS).codes, splits.index).replace(-1, np.nan)
    highest = ranks.groupby(photos).transform("max")
    if moved := len(np.unique(photos[ranks < highest])):
        info.notes.append(
            f"{counted(moved, 'photo')} listed in two splits moved to the higher "
            "(test, then valid, then train)."
        )
    return look_up(highest.astype("Int64"), {str(at): split for at, split in enumerate(SPLITS)})


def _account_for_labels(part: Part, labels: list[str], reading: Reading) -> None:
    """Record what fed each label and where it is missing, and put `spread` on the 0-1 scale."""
    rows, info = part.rows, part.info
    for label in labels:
        if rated := rows[label].count():
            info.label_origins[label] = describe(reading.feeds[label])
        if 0 < rated < len(rows) or (not rated and label in part.source.labels):
            info.notes.append(f"No rating of {label} for {counted(len(rows) - rated, 'photo')}.")
    if "spread" in rows and labels:
        feed = reading.feeds[_main_label(labels)]
        usual = reading.kind.labels.get("overall")
        # A dataset's own deviation is that of its usual overall column, and of no other.
        applies = reading.row_per_vote or reading.spread_scale or usual in (None, list(feed))
        scale = (reading.spread_scale or common_scale(feed)) if applies else None
        spread = rows["spread"].astype(float) / (scale[1] - scale[0]) if scale else np.nan
        part.rows = rows.assign(spread=spread)


def check_not_empty(part: Part) -> None:
    if part.rows.empty:
        why = "; ".join(
            f"{count:,} left out, {reason}" for reason, count in part.info.left_out.items()
        )
        raise AmdaError(
            f"{part.source.path} gives no rated photo: {why or 'it has no rows'}. "
            "Check the file, and the columns that the recipe names."
        )
