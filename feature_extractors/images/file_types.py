"""Telling photos from the other files that lie among them."""

import re
from collections import Counter
from collections.abc import Callable

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".avif", ".heic", ".heif", ".hif"}
)
# Most of these start like a TIFF, and would be measured by their thumbnail.
RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq"}
    | {".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2"}
    | {".rwl", ".sr2", ".srf", ".srw", ".x3f"}
)
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
SIGNATURE_BYTES = 16
SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|GIF8[79]a"
    rb"|....ftyp(avi[fs]|hei[cxms]|hev[cxms]|m[is]f1)",
    re.DOTALL,
)


def is_photo(path: str, read_start: Callable[[], bytes], skipped: Counter[str]) -> bool:
    """Go by the suffix or, failing that, the first bytes. Other files are counted in `skipped`."""
    name = path.replace("\\", "/").rpartition("/")[2]
    kind = suffix(name)
    if name.startswith("._"):
        kind = "macOS resource file"
    elif kind in PHOTO_SUFFIXES or (kind not in RAW_SUFFIXES and SIGNATURE.match(read_start())):
        return True
    skipped[kind or "without a suffix"] += 1
    return False


def suffix(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return dot + ending.lower() if dot else ""


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def describe(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common(12))
