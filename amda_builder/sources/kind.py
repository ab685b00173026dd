"""What a reader declares, and what it is handed."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from amda_builder.labels import Feed, scaled_labels
from amda_builder.sources.image_files import ImageFiles
from amda_builder.sources.label_files import LabelFiles
from amda_builder.sources.settings import LabelSettings, Source
from amda_core.errors import AmdaError
from amda_core.tables import ANY_NUMBER, Scale, plain_name, read_list, read_table

COUNT: Scale = (0, ANY_NUMBER[1])


class IncompleteDownload(AmdaError):
    """A source's label files are not all there."""


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A dataset's format.

    `read` gives a row for each that the files list, and drops none. Its columns are those of
    `Reading.labels`, `_name` (in the source), and any of `split`, `category`, `votes`, `spread`
    (in the source's units), `_file` (where not named `_name`) and `_left_out` (a reason).
    """

    name: str
    read: Callable[["Reading"], pd.DataFrame]
    scales: Mapping[str, Scale] = field(default_factory=dict)  # every column of ratings
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # those used by default
    known_by: Sequence[str] = ()  # label files that no other kind has
    label_folders: Sequence[str] = ()  # where the download has its label files, in lower case
    image_folders: Sequence[str] = ()  # the best first
    image_prefix: str = ""  # a pattern that some files have before their listed name
    ids_from: str | None = None  # the kind whose names these are, so that copies show by name
    options: Sequence[str] = ()  # settings that only this kind has
    credit: str = ""
    terms: str = ""
    obtained_from: str = ""


@dataclass(frozen=True)
class Needs:
    """What a build wants of every source, beyond its labels."""

    images: bool = True
    group_columns: Sequence[str] = ()


class Reading:
    """One source being read: its files, the columns asked of them, and what there is to tell."""

    def __init__(self, source: Source, kind: Kind, needs: Needs) -> None:
        self.source = source
        self.kind = kind
        self.needs = needs
        self.feeds = self._feeds()
        self.row_per_vote = False
        self.spread_scale: Scale | None = None  # where `spread` is not on the scale of `overall`
        self.checksums: dict[str, str] = {}
        self.notes: list[str] = []

    @cached_property
    def files(self) -> LabelFiles:
        # Listing a quarter of a million images takes as long as reading their labels.
        quick = LabelFiles(self.source.path, skip=self.kind.image_folders)
        return quick if quick.find(*self.kind.known_by) else LabelFiles(self.source.path)

    @property
    def scales(self) -> dict[str, Scale]:
        """The columns that feed some label."""
        return {column: scale for feed in self.feeds.values() for column, scale in feed.items()}

    def labels(self, table: pd.DataFrame) -> pd.DataFrame:
        return scaled_labels(table, self.feeds)

    @cached_property
    def images(self) -> ImageFiles:
        """The files under `images`, else in the download, else beside its folder of labels."""
        kind, given = self.kind, self.source.images
        folders = [given] if given else [self.files.folder, *self._image_folders_beside_labels()]
        return ImageFiles(folders, prefer=kind.image_folders, prefix=kind.image_prefix)

    def require(self, *patterns: str) -> Path:
        """The one label file that a kind cannot do without: `path` itself, if that is a file."""
        if self.source.path.is_file():
            return self.source.path
        if file := self.files.find(*patterns):
            return file
        raise self.incomplete([patterns[0]])

    def require_each(self, patterns: Sequence[str]) -> list[Path]:
        files = [self.files.find(pattern) for pattern in patterns]
        if None in files:
            raise self.incomplete([p for p, file in zip(patterns, files, strict=True) if not file])
        return [file for file in files if file]

    def incomplete(self, absent: Sequence[str]) -> IncompleteDownload:
        return IncompleteDownload(
            f"{self.source.path} is not a complete download of {self.kind.name}: it lacks "
            f"{', '.join(absent)}. Name the unpacked download or the folder with its label files. "
            f"The dataset is obtained from {self.kind.obtained_from}"
        )

    def table(self, file: Path, **options: Any) -> pd.DataFrame:
        table = read_table(file, **options)
        self.record(file)
        return table

    def spaced(self, file: Path, names: Sequence[str], **options: Any) -> pd.DataFrame:
        table = read_list(file, names, **options)
        self.record(file)
        return table

    def record(self, file: Path) -> Path:
        """Keep a label file's checksum for the manifest."""
        with file.open("rb") as stream:
            checksum = hashlib.file_digest(stream, "sha256").hexdigest()
        self.checksums[file.relative_to(self.files.folder).as_posix()] = checksum
        return file

    def _image_folders_beside_labels(self) -> Iterator[Path]:
        """Look up only out of the download's own folders: above it lie other datasets' images."""
        names = {name.lower() for name in self.kind.image_folders}
        folder = self.files.folder
        while folder.name.lower() in self.kind.label_folders and not _inside(folder, names):
            folder = folder.parent
            yield from _inside(folder, names)

    def _feeds(self) -> dict[str, Feed]:
        defaults = {
            label: LabelSettings(column=list(columns))
            for label, columns in self.kind.labels.items()
        }
        return {
            label: dict(self._scaled(column, label, settings) for column in settings.column)
            for label, settings in (defaults | self.source.labels).items()
            if settings.column
        }

    def _scaled(self, column: str, label: str, settings: LabelSettings) -> tuple[str, Scale]:
        known = {plain_name(name): name for name in self.kind.scales}
        column = known.get(plain_name(column), column)
        if scale := settings.scale or self.kind.scales.get(column):
            return column, scale
        choice = f" The ratings of {self.kind.name} are {', '.join(self.kind.scales)}."
        raise AmdaError(
            f"Source {self.source.name!r} does not say what scale column {column!r} is on. Write "
            f'for example {label} = {{ column = "{column}", scale = [1, 7] }}.'
            + (choice if known else "")
        )


def _inside(folder: Path, names: set[str]) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name.lower() in names)
