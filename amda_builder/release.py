"""The official release of AMD-A, joined to whichever raw downloads are at hand."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from amda_builder.labels import average_with_overall, described_as_averaged, to_unit
from amda_builder.part import Part, check_not_empty, make_part
from amda_builder.read_source import is_present, read_part, start_reading
from amda_builder.sources import KINDS
from amda_builder.sources.amd_a import ORIGINS
from amda_builder.sources.kind import IncompleteDownload, Reading
from amda_builder.sources.settings import Source
from amda_core.errors import AmdaError
from amda_core.manifest import ATTRIBUTES, SPLITS, Coverage
from amda_core.progress import log

FACTS = ["category", "votes", "spread"]


@dataclass
class Download:
    """A raw source. Its images are of use even where its label files are missing."""

    reading: Reading
    part: Part | None


def read_release(reading: Reading, *, averaged: bool) -> list[Part]:
    """A part for each dataset that the release drew on."""
    source = reading.source
    listed = reading.kind.read(reading)
    if listed.empty:
        check_not_empty(make_part(source.name, listed, reading))
    downloads = {
        joined.name: _read_download(joined, reading) for joined in source.join if is_present(joined)
    }
    if source.ratings == "raw" and not any(download.part for download in downloads.values()):
        raise AmdaError(
            'ratings = "raw" needs raw ratings, and no [[source.join]] of the recipe has any. '
            'Correct their paths, or write ratings = "release".'
        )

    parts = []
    for origin, rows in listed.groupby("_origin"):
        part = make_part(f"{source.name}:{origin}", rows, reading)
        part.averaged = True
        part.info.label_origins = described_as_averaged(part.info.label_origins)
        if reading.needs.images:
            part.rows["path"] = reading.images.locate(part.rows["_name"])
        if source.join:
            at_hand = [downloads[name] for name in ORIGINS[origin].found_in if name in downloads]
            raw = _join(part, at_hand)
            if source.ratings == "raw":
                _take_raw_ratings(part, raw, at_hand, averaged=averaged)
        if origin in KINDS:
            part.info.credit = f"{KINDS[origin].credit}. Through {part.info.credit}"
        parts.append(part)
    for note in reading.notes:
        log.info(f"{source.name}: {note}")
    return parts


def _read_download(source: Source, release: Reading) -> Download:
    known = [name for origin in ORIGINS.values() for name in origin.found_in]
    if source.name not in known or source.kind == release.kind.name:
        raise AmdaError(
            f"The release has no photos from {source.name!r}. Give that [[source.join]] the `name` "
            f"of one of its origins: {', '.join(known)}."
        )
    reading = start_reading(source, release.needs)
    if source.kind == "folder":
        return Download(reading, None)
    try:
        return Download(reading, read_part(reading))
    except IncompleteDownload as error:
        if release.source.ratings == "raw":
            raise
        log.warning(f"Only the images of {source.name} are used. {error}")
        return Download(reading, None)


def _join(part: Part, downloads: list[Download]) -> pd.DataFrame:
    """Add the raw sources' images and facts, and give their rows, indexed like the release's."""
    rows = part.rows
    found = [rows[["_name"]].iloc[:0]]
    for download in downloads:
        if download.part:
            found.append(_matching_rows(rows["_name_in_origin"], download.part.rows))
            info = download.part.info
            part.info.checksums |= {f"{info.name}/{f}": sha for f, sha in info.checksums.items()}
    raw = pd.concat(found)
    raw = raw[~raw.index.duplicated()]

    part.rows = rows = rows.join(raw.filter(FACTS))
    if "path" in rows:
        if "path" in raw:
            rows["path"] = rows["path"].fillna(raw["path"])
        # A photo may be among the images without being in the lists.
        for download, column in product(downloads, ["_name_in_origin", "_name"]):
            missing = rows[column][rows["path"].isna()]
            rows["path"] = rows["path"].fillna(download.reading.images.locate(missing))
    part.info.coverage = _coverage(rows, rows.index.isin(raw.index))
    return raw


def _matching_rows(names: pd.Series, raw: pd.DataFrame) -> pd.DataFrame:
    keys = _without_jpg(raw["_name"])
    by_key = raw.set_axis(keys)[~keys.duplicated().to_numpy()]
    return by_key.reindex(_without_jpg(names)).set_axis(names.index).dropna(subset="_name")


def _without_jpg(names: pd.Series) -> pd.Series:
    # The release appends ".jpg" to every name, and some sources list theirs with it.
    return names.str.replace(r"(?i)^.*/|(\.jpg)+$", "", regex=True)


def _take_raw_ratings(
    part: Part, raw: pd.DataFrame, downloads: list[Download], *, averaged: bool
) -> None:
    """Rows without raw ratings keep the release's, but its attributes only among averaged ones."""
    info = part.info
    origins = next((each.part.info.label_origins for each in downloads if each.part), {})
    if averaged:
        raw, origins = average_with_overall(raw), described_as_averaged(origins)
    kept = ["overall", *ATTRIBUTES] if averaged else ["overall"]
    labels = dict.fromkeys(["overall", *ATTRIBUTES, *origins])
    columns = [*labels, *(f"raw_{label}" for label in labels)]

    rest = part.rows.drop(index=raw.index).filter([*kept, *(f"raw_{label}" for label in kept)])
    if "overall" in rest:
        rest["overall"] = to_unit(rest["overall"], ORIGINS[info.name.partition(":")[2]].scale)
    part.rows = part.rows.assign(**pd.concat([raw.filter(columns), rest]).reindex(columns=columns))
    part.averaged = averaged

    if len(rest):
        lost = ", and lose its averaged attributes" if info.label_origins.keys() - kept else ""
        info.notes.append(
            f"Rows without raw ratings ({len(rest):,}) keep the release's score{lost}."
        )
    own = {label: origin for label, origin in info.label_origins.items() if label in kept}
    info.label_origins = origins if len(raw) else own


def _coverage(rows: pd.DataFrame, joined: np.ndarray) -> dict[str, Coverage]:
    return {
        split: Coverage(
            rows=inside.sum(),
            with_ratings=joined[inside].sum(),
            with_image=rows["path"][inside].count() if "path" in rows else None,
        )
        for split in SPLITS
        if (inside := rows["split"].isin([split]).to_numpy()).any()
    }
