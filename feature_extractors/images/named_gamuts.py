"""ICC profiles for the wide gamuts that HEIC and AVIF files may name by a code instead."""

import struct
from functools import cache

import numpy as np

BT2020, DISPLAY_P3 = 9, 12  # the codes of ITU-T H.273
# Red, green and blue as xy. Both have the white D65.
PRIMARIES = {
    BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    DISPLAY_P3: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
D65 = np.array([0.95046, 1.0, 1.08906])
D50 = np.array([0.9642, 1.0, 0.8249])  # the white of every ICC profile
BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def named_profile(data: bytes) -> bytes | None:
    """The profile that a HEIF container's first `nclx` box stands for, unless that is sRGB."""
    start = data.find(b"colrnclx", 0, 2**16)
    code = int.from_bytes(data[start + 8 : start + 10]) if start >= 0 else None
    return gamut_profile(code) if code in PRIMARIES else None


@cache
def gamut_profile(code: int) -> bytes:
    """The least ICC profile with these primaries and the tone curve of sRGB."""
    primaries = np.array([(x, y, 1 - x - y) for x, y in PRIMARIES[code]]).T
    to_xyz = primaries * np.linalg.solve(primaries, D65)
    to_d50 = np.linalg.solve(BRADFORD, np.diag(BRADFORD @ D50 / (BRADFORD @ D65)) @ BRADFORD)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed(*D50)}
    for letter, colour in zip((b"r", b"g", b"b"), (to_d50 @ to_xyz).T, strict=True):
        tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(*colour)
        tags[letter + b"TRC"] = b"para\0\0\0\0\0\3\0\0" + _fixed(*SRGB_CURVE)

    table, body = struct.pack(">I", len(tags)), b""
    start = 128 + 4 + 12 * len(tags)
    for name, content in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(content))
        body += content
    header = struct.pack(">I4xI12s12x4s28x", start + len(body), 4 << 24, b"mntrRGB XYZ ", b"acsp")
    return (header + _fixed(*D50)).ljust(128, b"\0") + table + body


def _fixed(*numbers: float) -> bytes:
    return b"".join(struct.pack(">i", round(number * 2**16)) for number in numbers)
