"""The manifest: one Parquet file with a row per image and source."""

import json
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from amda_core.errors import AmdaError
from amda_core.files import StrPath, replacing

FORMAT_VERSION = 1
METADATA_KEY = b"amda"

ATTRIBUTES = ("light", "color", "composition")
STANDARD_LABELS = ("overall", *ATTRIBUTES)
SPLITS = ("train", "valid", "test")
RELEASE_PREFIX = "release_"  # before the features that AMD-A's authors stored

FIRST_COLUMNS = ("id", "source", "category", "path", "split", "group")
IMAGE_COLUMNS = ("width", "height", "sha256", "fingerprint", "error")
OTHER_COLUMNS = ("votes", "spread", "weight", "fold", "moved_from", "photo_key")


def is_reserved(column: str) -> bool:
    """Whether amda itself may write a column of this name."""
    own = {*FIRST_COLUMNS, *STANDARD_LABELS, *IMAGE_COLUMNS, *OTHER_COLUMNS}
    return column in own or column.startswith(("raw_", "predicted_", RELEASE_PREFIX))


def check_some_usable(rows: pd.DataFrame) -> None:
    """Where every photo has an `error`, the cause is seldom the photos: say what the first is."""
    if rows["error"].notna().all() and rows["path"].notna().any():
        first = rows.dropna(subset="path").iloc[0]
        raise AmdaError(
            f"None of the photos can be used. The first is {first['path']}: {first['error']}. A "
            "manifest finds them from its own folder: move the two together, or build it again."
        )


class Coverage(BaseModel):
    """How many of the release's rows were found in the raw downloads."""

    rows: int
    with_ratings: int
    with_image: int | None  # None where images were not looked for


class SourceInfo(BaseModel):
    """Where a source's rows came from, and what became of them."""

    name: str
    kind: str
    credit: str = ""
    terms: str = ""
    label_origins: dict[str, str] = {}  # label -> the columns and scale that fed it, in words
    checksums: dict[str, str] = {}  # label file -> SHA-256
    votes_read: int = 0  # single votes, where they were averaged into the rows read
    rows_read: int = 0
    rows_kept: int = 0
    left_out: dict[str, int] = {}  # reason -> rows; with rows_kept they add up to rows_read
    notes: list[str] = []  # what else the build said of this source, a sentence each
    coverage: dict[str, Coverage] = {}  # by split, for the release joined to raw downloads
    calibration: dict[str, str] = {}  # label -> how it was mapped onto another source, in words


class ManifestInfo(BaseModel):
    format_version: int = FORMAT_VERSION
    labels: list[str]
    recipe: dict[str, Any] = {}
    sources: list[SourceInfo] = []
    feature_versions: dict[str, str] = {}  # feature group -> version of the stored columns
    synthetic: bool = False  # some ratings were made by a program, not by people
    averaged: bool = False  # each attribute is the mean of its own rating and `overall`
    splits: dict[str, Any] = {}  # rows moved to stay with their group, and leaks that were kept


@dataclass
class Manifest:
    """In memory `path` is absolute; in the file it is relative to the file's folder."""

    rows: pd.DataFrame
    info: ManifestInfo

    @classmethod
    def read(cls, file: StrPath, without: Collection[str] = ()) -> "Manifest":
        """Read a manifest, leaving the columns named in `without` on disk."""
        file = Path(file)
        if not file.is_file():
            raise AmdaError(f"There is no manifest at {file}. `amda build` makes one.")
        try:
            with pq.ParquetFile(file) as parquet:
                schema = parquet.schema_arrow
                info = _read_info(file, schema.metadata or {})
                table = parquet.read([name for name in schema.names if name not in without])
        except (pa.ArrowException, OSError) as error:
            raise AmdaError(
                f"{file} is not a readable Parquet file ({error}). `amda build` makes a manifest."
            ) from error
        if absent := [name for name in (*FIRST_COLUMNS, *info.labels) if name not in schema.names]:
            raise AmdaError(f"{file} has lost its column {absent[0]!r}. Build it again.")
        rows = table.to_pandas()
        folder = file.resolve().parent
        rows["path"] = _map_folders(rows["path"], lambda path: os.path.normpath(folder / path))
        return cls(rows, info)

    def write(self, file: StrPath) -> None:
        folder = Path(file).resolve().parent
        paths = _map_folders(self.rows["path"], lambda path: _relative(path, folder))
        table = pa.Table.from_pandas(self.rows.assign(path=paths), preserve_index=False)
        metadata = table.schema.metadata | {METADATA_KEY: self.info.model_dump_json()}
        with replacing(file) as draft:
            # Most columns differ in every row: trying a dictionary on them doubles the time.
            pq.write_table(
                table.replace_schema_metadata(metadata),
                draft,
                use_dictionary=["source", "category", "split", "error", "votes"],
                write_statistics=False,
            )


def _read_info(file: Path, metadata: dict[bytes, bytes]) -> ManifestInfo:
    if METADATA_KEY not in metadata:
        raise AmdaError(
            f"{file} is a table but not a manifest. Build one from it as a `table` source."
        )
    try:
        stored = json.loads(metadata[METADATA_KEY])
        if stored["format_version"] <= FORMAT_VERSION:
            return ManifestInfo.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise AmdaError(f"The metadata of {file} is damaged. Build it again.") from error
    raise AmdaError(
        f"{file} has manifest format {stored['format_version']}, and this amda reads up to "
        f"{FORMAT_VERSION}. Upgrade amda."
    )


def _relative(path: str, folder: Path) -> str:
    try:
        return os.path.relpath(path, folder)
    except ValueError:  # on another Windows drive
        return path


def _map_folders(paths: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Change the folder of every path. A million paths share few folders: each is done once."""
    paths = paths.astype("string[pyarrow]")
    if paths.isna().all():
        return paths
    folders = paths.str.replace(r"[^/]*$", "", regex=True)
    names = paths.str.replace(r"(?s)^.*/", "", regex=True)
    changed = {
        folder: (Path(change(folder)).as_posix().rstrip("/") + "/").removeprefix("./")
        for folder in folders.dropna().unique()
    }
    return folders.map(changed).astype("string[pyarrow]") + names
