"""From the names in a label file to the image files they mean."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from amda_builder.sources.label_files import is_hidden
from amda_core.errors import AmdaError
from amda_core.tables import TEXT
from feature_extractors.images.file_types import PHOTO_SUFFIXES

SURROGATE = re.compile(r"[\ud800-\udfff]")


class ImageFiles:
    """The files under some folders, found by name with or without extension or sub-folder.

    Where a name fits several files, `prefer` ranks their folders; without it that is an error.
    """

    def __init__(
        self, folders: Sequence[Path], *, prefer: Sequence[str] | None = None, prefix: str = ""
    ) -> None:
        self.folders = folders
        self._prefer = prefer
        self._prefix = re.compile(f"^(?:{prefix})")

    @cached_property
    def paths(self) -> dict[str, str]:
        """Each file's path below its folder, with composed accents, and its whole path."""
        return {
            unicodedata.normalize("NFC", name): f"{folder.as_posix()}/{name}"
            for folder in reversed(self.folders)
            for name in _files_under(folder)
            if is_unicode(name)
        }

    def find(self, names: pd.Series) -> pd.Series:
        """The key in `paths` of the file that each name means, or null."""
        codes, distinct = pd.factorize(names)
        listed = distinct.tolist()
        found = [
            name if name in self.paths else self._find_by_path(name) or self._find_respelt(name)
            for name in listed
        ]

        # A looser match must be the only claim on its file, or two photos could become one.
        taken = set(found)
        loose = {at: self._find_loosely(listed[at]) for at, file in enumerate(found) if not file}
        claims = Counter(loose.values())
        for at, file in loose.items():
            if claims[file] == 1 and file not in taken:
                found[at] = file
        return pd.Series(pd.array(found, dtype=TEXT).take(codes, allow_fill=True), names.index)

    def locate(self, names: pd.Series) -> pd.Series:
        return self.whole_paths(self.find(names))

    def whole_paths(self, found: pd.Series) -> pd.Series:
        paths = [self.paths.get(name) for name in found.tolist()]
        return pd.Series(paths, found.index, dtype=TEXT)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        """Under `stem`, and under `folder/stem`, since every folder may have its 1.jpg."""
        files = defaultdict(list)
        for name, path in self.paths.items():
            stem = _stem(self._file_name(name))
            files[stem].append(name)
            files[f"{_last_part(_folder_of(path))}/{stem}"].append(name)
        return files

    def _namesakes(self, folder: str, file_name: str) -> list[str]:
        stem = _stem(file_name)
        return self._by_stem.get(f"{_last_part(folder)}/{stem}" if folder else stem, [])

    def _file_name(self, path: str) -> str:
        return self._prefix.sub("", _plain(_last_part(path)))

    def _find_by_path(self, name: str) -> str | None:
        """Allow an absolute path, or one that leads out of the folder."""
        if not (name.startswith(("../", "/")) or name[1:3] == ":/"):
            return None
        path = Path(os.path.normpath(self.folders[0] / name))
        if not path.is_file():
            return None
        if path.is_relative_to(self.folders[0]):
            name = unicodedata.normalize("NFC", path.relative_to(self.folders[0]).as_posix())
        self.paths[name] = path.as_posix()
        return name

    def _find_respelt(self, name: str) -> str | None:
        """Allow another letter case, and a name without its extension or outer folders."""
        folder, _, file_name = _plain(name).rpartition("/")
        fits = [
            other
            for other in self._namesakes(folder, file_name)
            if file_name in (own := self._file_name(other), _without_suffix(own))
            and _ends_with(_folder_of(self.paths[other]), folder)
        ]
        return self._choose(name, fits)

    def _find_loosely(self, name: str) -> str | None:
        """Allow another extension, lost leading zeros, and a path from another machine."""
        folder, _, file_name = _plain(name).rpartition("/")
        fits = [
            other
            for other in self._namesakes(folder, file_name)
            if _ends_with(_folder_of(self.paths[other]), folder)
            or _ends_with(folder, _folder_of(other))
        ]
        at_top = self._namesakes(_plain(self.folders[0].name), file_name)
        return self._choose(name, fits or [other for other in at_top if "/" not in other])

    def _choose(self, name: str, fits: list[str]) -> str | None:
        if len(fits) < 2:
            return fits[0] if fits else None
        if self._prefer is not None:
            return min(fits, key=self._rank)
        first, second = sorted(fits)[:2]
        raise AmdaError(
            f"The name {name!r} fits both {first} and {second} in {self.folders[0]}. Write it with "
            "its sub-folder and extension, or set `images` to the one folder that is meant."
        )

    def _rank(self, name: str) -> tuple[int, int, str]:
        folders = _folder_of(self.paths[name]).split("/")
        preferred = [folder.lower() for folder in self._prefer or ()]
        ranks = [rank for rank, folder in enumerate(preferred) if folder in folders]
        return min(ranks, default=len(preferred)), name.count("/"), name


def is_unicode(name: str) -> bool:
    """False for a file name in some legacy encoding, which Parquet cannot hold."""
    return name.isascii() or not SURROGATE.search(name)


def _files_under(folder: Path) -> Iterator[str]:
    """Paths below a folder in a fixed order, through links but never round in a circle."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        visited.add(real := os.path.realpath(parent))
        folders[:] = sorted(
            name
            for name in folders
            if not is_hidden(name) and os.path.realpath(Path(real, name)) not in visited
        )
        start = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (start + name for name in sorted(files) if not is_hidden(name))


def _plain(name: str) -> str:
    return name.lower() if name.isascii() else unicodedata.normalize("NFKC", name).casefold()


def _without_suffix(file_name: str) -> str:
    stem, dot, ending = file_name.rpartition(".")
    return stem if dot + ending in PHOTO_SUFFIXES else file_name


def _stem(file_name: str) -> str:
    stem = _without_suffix(file_name)
    return stem.removesuffix(".0").lstrip("0") if stem.removesuffix(".0").isdecimal() else stem


def _last_part(path: str) -> str:
    return path.rpartition("/")[2]


def _folder_of(path: str) -> str:
    return _plain(path.rpartition("/")[0])


def _ends_with(folder: str, end: str) -> bool:
    return not end or f"/{folder}".endswith(f"/{end.lstrip('/')}")
