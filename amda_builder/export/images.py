"""A manifest's photos as files that every client reads the way amda does."""

import hashlib
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count
from PIL import ExifTags, Image

from amda_core.errors import AmdaError
from amda_core.progress import counted, log, progress
from feature_extractors.images.file_types import suffix
from feature_extractors.images.loader import UnusableImageError, load, read_file
from feature_extractors.images.profiles import DamagedProfileError, convert_rgb
from feature_extractors.images.saving import photo_stem, to_jpeg, unique_file_names

SUFFIXES = {"JPEG": (".jpg", ".jpeg"), "PNG": (".png",)}
PROBE = np.array([[(200, 60, 40), (40, 180, 90), (20, 30, 70)]], np.uint8)  # tells sRGB apart
IN_FLIGHT_PER_THREAD = 4


@dataclass(frozen=True)
class ImageFile:
    data: bytes
    format: str  # "JPEG" or "PNG"
    converted: bool


def image_files(
    rows: pd.DataFrame, jobs: int | None, formats: tuple[str, ...] = ("JPEG", "PNG")
) -> Iterator[ImageFile]:
    """Each row's file as it is, if upright, opaque, sRGB and in `formats`; else as such a JPEG."""
    threads = jobs or cpu_count()
    step = threads * IN_FLIGHT_PER_THREAD
    paths, checksums = rows["path"].tolist(), rows["sha256"].tolist()
    converted = 0
    with ThreadPoolExecutor(threads) as pool, progress("Exporting", len(rows)) as advance:
        for start in range(0, len(rows), step):
            batch = slice(start, start + step)
            for image in pool.map(_read, paths[batch], checksums[batch], repeat(formats)):
                converted += image.converted
                advance(1)
                yield image
    if converted:
        log.info(f"Converted {counted(converted, 'photo')} to upright sRGB JPEG; copied the rest.")


def save_images(rows: pd.DataFrame, names: list[str], folder: Path, jobs: int | None) -> list[str]:
    """Write the rows' photos under these names, and give the names with their true extensions."""
    folder.mkdir()
    written = []
    for name, image in zip(names, image_files(rows, jobs), strict=True):
        suffixes = SUFFIXES[image.format]
        written.append(name if suffix(name) in suffixes else photo_stem(name) + suffixes[0])
        (folder / written[-1]).write_bytes(image.data)
    return written


def file_names(ids: pd.Series) -> list[str]:
    """The rows' names in their sources, as far as those are safe and unique."""
    return unique_file_names({id_: id_.partition("/")[2] for id_ in ids})


def _read(path: str, sha256: str, formats: tuple[str, ...]) -> ImageFile:
    try:
        data = read_file(path)
        if hashlib.sha256(data).hexdigest() != sha256:
            raise UnusableImageError("it has changed since the manifest was built")
        if plain := _plain_format(data, formats):
            return ImageFile(data, plain, converted=False)
        return ImageFile(to_jpeg(load(data).pixels), "JPEG", converted=True)
    except UnusableImageError as error:
        raise AmdaError(f"{path} cannot be exported: {error}. Run `amda build` again.") from error


def _plain_format(data: bytes, formats: tuple[str, ...]) -> str | None:
    """The file's format, if a bare decoder gives the right pixels. Only the header is read."""
    try:
        with Image.open(io.BytesIO(data), formats=formats) as image:
            profile = image.info.get("icc_profile")
            is_plain = (
                image.format in formats
                and image.mode in ("RGB", "L")
                and not image.has_transparency_data
                and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
                and (not profile or np.array_equal(convert_rgb(PROBE, profile), PROBE))
            )
    except (OSError, SyntaxError, Image.DecompressionBombError, DamagedProfileError):
        return None
    return image.format if is_plain else None
