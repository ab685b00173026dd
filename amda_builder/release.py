"""The official release of AMD-A, joined to whichever raw downloads are at hand."""

from dataclasses import dataclass

import pandas as pd

from amda_builder.columns import look_up
from amda_builder.labels import average_with_overall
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
        if reading.needs.images:
            part.rows["path"] = reading.images.locate(part.rows["_name"])
        if source.join:
            at_hand = [downloads[name] for name in ORIGINS[origin].found_in if name in downloads]
            _join(part, at_hand, averaged=averaged)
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


def _join(part: Part, downloads: list[Download], *, averaged: bool) -> None:
    found = pd.DataFrame(index=part.rows.index, columns=["_name"])
    for download in downloads:
        matches = _matching_rows(part.rows["_name_in_origin"], download)
        if "path" in part.rows:
            part.rows["path"] = part.rows["path"].fillna(_paths(part.rows, matches, download))
        found = (
            matches if found["_name"].isna().all() else found.where(found["_name"].notna(), matches)
        )
        if download.part:
            checksums = download.part.info.checksums.items()
            name = download.part.info.name
            part.info.checksums |= {f"{name}/{file}": checksum for file, checksum in checksums}

    part.rows = part.rows.assign(**found.filter(FACTS))
    joined = found["_name"].notna()
    if part.source.ratings == "raw":
        origins = {}
        for download in reversed(downloads):
            origins |= download.part.info.label_origins if download.part else {}
        _take_raw_ratings(part, found, origins, averaged=averaged)
    part.info.coverage = _coverage(part.rows, joined)


def _matching_rows(names: pd.Series, download: Download) -> pd.DataFrame:
    """The raw source's row for each of the release's, or a row of nulls."""
    if download.part is None:
        return pd.DataFrame(index=names.index, columns=["_name"])
    rows = download.part.rows
    keys = _without_jpg(rows["_name"])
    unique = rows.set_axis(keys)[~keys.duplicated().to_numpy()]
    return unique.reindex(_without_jpg(names)).set_axis(names.index)


def _without_jpg(names: pd.Series) -> pd.Series:
    # The release appends ".jpg" to every name, and some sources list theirs with it.
    return names.str.replace(r"(?i)^.*/|(\.jpg)+$", "", regex=True)


def _paths(rows: pd.DataFrame, matches: pd.DataFrame, download: Download) -> pd.Series:
    """By the raw source's lists where they have the photo, else by its name there or here."""
    paths = matches["path"] if "path" in matches else look_up(rows["_name"], {})
    for names in (rows["_name_in_origin"], rows["_name"]):
        paths = paths.fillna(download.reading.images.locate(names[paths.isna()]))
    return paths


def _take_raw_ratings(
    part: Part, found: pd.DataFrame, origins: dict[str, str], *, averaged: bool
) -> None:
    """Rows without raw ratings keep the release's, but its attributes only among averaged ones."""
    rows, info = part.rows, part.info
    part.averaged = averaged
    joined = found["_name"].notna()
    if averaged:
        found = average_with_overall(found)
    for label in dict.fromkeys(["overall", *ATTRIBUTES, *origins]):
        keep = ~joined & (label == "overall" or averaged)
        for column in (label, f"raw_{label}"):
            own, raw = (
                table.reindex(columns=[column])[column].astype(float) for table in (rows, found)
            )
            rows[column] = own.where(keep, raw)

    kept = info.label_origins if averaged else {"overall": info.label_origins.get("overall", "")}
    suffix = {name: ", averaged with overall" for name in ATTRIBUTES if averaged}
    raw_origins = {label: origin + suffix.get(label, "") for label, origin in origins.items()}
    if unjoined := int((~joined).sum()):
        lost = "" if averaged or len(info.label_origins) == 1 else ", and have no attributes"
        info.notes.append(f"{unjoined:,} rows without raw ratings keep the release's score{lost}.")
    info.label_origins = raw_origins if joined.any() else kept


def _coverage(rows: pd.DataFrame, joined: pd.Series) -> dict[str, Coverage]:
    return {
        split: Coverage(
            rows=inside.sum(),
            with_ratings=joined[inside].sum(),
            with_image=rows["path"][inside].count() if "path" in rows else None,
        )
        for split in SPLITS
        if (inside := rows["split"].isin([split])).any()
    }
