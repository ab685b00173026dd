"""From what a user names to the photos and archives that it stands for."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from amda_core.errors import AmdaError
from feature_extractors.bulk.archives import Archive
from feature_extractors.images import file_types
from feature_extractors.images.file_types import PHOTO_SUFFIXES, is_archive, is_photo, suffix
from feature_extractors.images.loader import ImageInput
from feature_extractors.runner.storage import file_system, is_url, reaching

Inputs = ImageInput | Iterable[ImageInput]

NUMBER_RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")


@dataclass
class Found:
    photos: list[ImageInput] = field(default_factory=list)  # paths and URLs are strings
    archives: list[Archive] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def as_list(inputs: Inputs) -> list[ImageInput]:
    """One input or many. An array of four dimensions is many."""
    if isinstance(inputs, np.ndarray):
        is_one = inputs.ndim in (2, 3)
    else:
        is_one = isinstance(inputs, str | os.PathLike | bytes | bytearray | Image.Image)
    listed = list(inputs) if isinstance(inputs, Iterable) and not is_one else [inputs]
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in listed]  # type: ignore[misc]


def find(inputs: list[ImageInput]) -> Found:
    """Folders are searched recursively and in order of name. Finding nothing is an error."""
    found = Found()
    for each in inputs:
        if not isinstance(each, str):
            found.photos.append(each)
        elif is_url(each):
            with reaching(each):
                for url in _expand_ranges(each):
                    _add_remote(url, found)
        else:
            for path in _matches(each, may_be_absent=len(inputs) > 1):
                _add_local(path, found)
    found.archives = list({archive.url: archive for archive in found.archives}.values())
    if not (found.photos or found.archives):
        names = ", ".join(map(str, inputs[:3])) or "an empty list"
        others = f" Skipped: {file_types.describe(found.skipped)}." if found.skipped else ""
        raise AmdaError(
            f"No photos were found in {names}.{others} Name a manifest, photos (JPEG, PNG, WebP, "
            "TIFF, BMP, GIF, AVIF, HEIC), or folders or zip or tar archives of them."
        )
    return found


def _matches(name: str, may_be_absent: bool) -> list[str]:
    if os.path.lexists(name):
        return [name]
    paths = []
    for pattern in _expand_ranges(os.path.expanduser(name)):  # noqa: PTH111
        matched = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        if "**" in pattern:  # It has been through the folders already.
            matched = [path for path in matched if not Path(path).is_dir()]
        is_a_photos_name = suffix(pattern) in PHOTO_SUFFIXES and "*" not in pattern
        if not matched and not (may_be_absent and is_a_photos_name):
            raise AmdaError(f"There is nothing at {pattern}. Check the name.")
        paths += matched or [pattern]  # One absent photo among many is a row with an error.
    return paths


def _expand_ranges(name: str) -> list[str]:
    """WebDataset's notation: `{000..099}.tar` is a hundred shards."""
    if not (match := NUMBER_RANGE.search(name)):
        return [name]
    first, last = match.groups()
    return [
        f"{name[: match.start()]}{number:0{len(first)}}{rest}"
        for number in range(int(first), int(last) + 1)
        for rest in _expand_ranges(name[match.end() :])
    ]


def _add_local(path: str, found: Found) -> None:
    files = _walk(path, found.skipped, set()) if os.path.isdir(path) else [path]  # noqa: PTH112
    for file in files:
        if is_archive(file) and not Path(file).name.startswith("._"):
            found.archives.append(Archive(file, Path(file).stat().st_size))
        elif is_photo(file, partial(_first_bytes, file), found.skipped):
            found.photos.append(file)


def _walk(folder: str, skipped: Counter[str], visited: set[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in visited:  # Links may form a loop.
        return
    visited.add(real)
    with os.scandir(folder) as entries:
        names = sorted((entry.name, entry.is_dir()) for entry in entries)
    for name, is_folder in names:
        path = os.path.join(folder, name)  # noqa: PTH118
        if not is_folder:
            yield path
        elif name.startswith("."):
            skipped["hidden folder"] += 1
        elif not os.access(path, os.R_OK | os.X_OK):
            skipped["unreadable folder"] += 1
        else:
            yield from _walk(path, skipped, visited)


def _first_bytes(file: str) -> bytes:
    path = Path(file)
    if not (path.is_file() and os.access(path, os.R_OK)):
        return b""
    with path.open("rb") as opened:
        return opened.read(file_types.SIGNATURE_BYTES)


def _add_remote(url: str, found: Found) -> None:
    system, path = file_system(url)
    if "*" in path:
        files = system.glob(path, detail=True)
    elif (info := system.info(path))["type"] == "directory":
        files = system.find(path, detail=True)
    else:
        files = {path: info}
    for name, info in sorted(files.items()):
        address = system.unstrip_protocol(name)
        if info["type"] != "file":
            continue
        if is_archive(name):
            found.archives.append(Archive(address, info["size"] or 0))
        elif is_photo(name, bytes, found.skipped):  # A look at each file would cost a request.
            found.photos.append(address)
