"""The fast path for JPEG, by the one decoder here that says when it has had to invent pixels."""

import re

import numpy as np
import simplejpeg

APP1, APP2, START_OF_SCAN = 0xE1, 0xE2, 0xDA
# A mention of orientation, in EXIF of either byte order or in XMP, that does not say "upright".
MAY_BE_TURNED = (
    re.compile(b"\x01\x12(?!\0\3\0\0\0\1\0\1)"),
    re.compile(b"\x12\x01(?!\3\0\1\0\0\0\1\0)"),
    re.compile(rb':Orientation(?:="|>)[2-8]'),
)
# libjpeg's complaints after which it invents pixels. Its others are about harmless quirks.
DATA_LOST = ("premature end", "instead of rst", "bad huffman code", "bad arithmetic code")


def is_plain(data: bytes, max_pixels: int) -> bool:
    """Whether this is surely a JPEG that needs decoding and nothing else. If unsure, it is not."""
    if not data.startswith(b"\xff\xd8"):
        return False
    start = 2
    while data[start : start + 1] == b"\xff" and start + 4 < len(data):
        marker, end = data[start + 1], start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if marker == START_OF_SCAN:
            return _is_within(data, max_pixels)
        if marker == APP2:  # which holds colour profiles
            return False
        if marker == APP1 and any(sign.search(data, start, end) for sign in MAY_BE_TURNED):
            return False
        start = end
    return False


def decode(data: bytes, colours: str = "RGB") -> np.ndarray | None:
    """None for a file with a quirk that needs a more lenient decoder; an error if data is lost."""
    try:
        return simplejpeg.decode_jpeg(data, colours)
    except ValueError as error:
        if any(sign in str(error).lower() for sign in DATA_LOST):
            raise
        return None


def _is_within(data: bytes, max_pixels: int) -> bool:
    try:
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
    except (ValueError, KeyError):
        return False
    return width * height <= max_pixels and colours in ("YCbCr", "Gray")
