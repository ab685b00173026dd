"""Photos back into files: their bytes, and names that any file system and client takes."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import simplejpeg

from feature_extractors.images.file_types import PHOTO_SUFFIXES, suffix

JPEG_QUALITY = 97
LONGEST_NAME = 200  # bytes; file systems allow 255


def to_jpeg(pixels: np.ndarray) -> bytes:
    """Encode RGB with next to no loss: high quality, and colour at full resolution."""
    contiguous = np.ascontiguousarray(pixels)
    return simplejpeg.encode_jpeg(contiguous, JPEG_QUALITY, colorsubsampling="444")


def unique_file_names(wanted: Mapping[str, str]) -> list[str]:
    """Make names safe. Those that differ only in case or extension get a hash of their key."""
    safe = {key: _safe(name) for key, name in wanted.items()}
    uses = Counter(photo_stem(name).casefold() for name in safe.values())
    names = []
    for key, name in safe.items():
        stem = photo_stem(name)
        tag = (
            f"-{hashlib.sha256(key.encode()).hexdigest()[:8]}" if uses[stem.casefold()] > 1 else ""
        )
        names.append(stem + tag + name.removeprefix(stem))
    return names


def photo_stem(name: str) -> str:
    """A name less its extension. What follows the dot in "St. Ives" is none."""
    return name.rpartition(".")[0] if suffix(name) in PHOTO_SUFFIXES else name


def _safe(name: str) -> str:
    # Clients read a leading dot or "__" as hidden, and spreadsheets "-" as a formula.
    name = re.sub(r"[^\w .,()@+-]", "_", name).lstrip("._-+@ ") or "photo"
    return name.encode()[:LONGEST_NAME].decode(errors="ignore")
