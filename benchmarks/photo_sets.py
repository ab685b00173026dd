"""Folders of real photos to time things on. No two files are the same, so no cache helps."""

import io
import struct
from collections.abc import Callable
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import pillow_heif
from PIL import Image, ImageCms, ImageOps

from benchmarks.harness import DATA
from feature_extractors.images.named_gamuts import DISPLAY_P3, gamut_profile

# From Debian's mate-backgrounds, lomiri-wallpapers-16.04 and -20.04, plasma-workspace-wallpapers.
WALLPAPERS = (Path("/usr/share/backgrounds"), Path("/usr/share/wallpapers"))
PHONE = (4032, 3024)


def photo_set(kind: str, count: int, scratch: Path) -> Path:
    """Make a folder of `count` photos of one of the `KINDS`, or find it made.

    Photos repeat when they run out, each time with another comment in the file.
    """
    folder = scratch / f"{kind.replace(' ', '-')}-{count}"
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, data in enumerate(islice(cycle(_originals(kind)), count)):
            suffix, data = _numbered(data, number)
            (folder / f"{number:06}{suffix}").write_bytes(data)
    return folder


@cache
def _originals(kind: str) -> list[bytes]:
    if not (photos := KINDS[kind]()):
        raise SystemExit(f"There are no photos for {kind!r}. docs/development.md lists the data.")
    return photos


def _numbered(data: bytes, number: int) -> tuple[str, bytes]:
    text = b"%08d" % number
    if data.startswith(b"\xff\xd8"):
        return ".jpg", data[:2] + struct.pack(">HH", 0xFFFE, 2 + len(text)) + text + data[2:]
    return ".heic", data + struct.pack(">I4s", 8 + len(text), b"free") + text


def _dataset(name: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted((DATA / name).rglob("*.jpg"))]


def _wallpapers(least: float, most: float) -> list[bytes]:
    paths = sorted({path.resolve() for folder in WALLPAPERS for path in folder.rglob("*.jpg")})
    return [path.read_bytes() for path in paths if least <= _megapixels(path) <= most]


def _megapixels(path: Path) -> float:
    with Image.open(path) as image:
        return image.width * image.height / 1e6


def _resaved(photos: list[bytes], size: tuple[int, int]) -> list[bytes]:
    return [_jpeg(_fitted(data, size)) for data in photos]


def _fitted(data: bytes, size: tuple[int, int]) -> Image.Image:
    return ImageOps.fit(Image.open(io.BytesIO(data)).convert("RGB"), size)


def _jpeg(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=90, icc_profile=image.info.get("icc_profile"))
    return file.getvalue()


def _heic(image: Image.Image) -> bytes:
    settings = {"quality": 50, "enc_params": {"preset": "ultrafast"}}
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), **settings)
    return file.getvalue()


def _from_a_phone(encode: Callable[[Image.Image], bytes]) -> list[bytes]:
    srgb, p3 = ImageCms.createProfile("sRGB"), io.BytesIO(gamut_profile(DISPLAY_P3))
    transform = ImageCms.buildTransform(srgb, ImageCms.ImageCmsProfile(p3), "RGB", "RGB")
    return [encode(transform.apply(_fitted(data, PHONE))) for data in _wallpapers(12, 25)[:6]]


KINDS: dict[str, Callable[[], list[bytes]]] = {
    "tiny": lambda: _resaved(_dataset("oasis"), (64, 48)),
    "500x400": lambda: _dataset("oasis"),
    "800 px": lambda: _dataset("fcdb"),
    "7 MP": lambda: _wallpapers(2, 16),  # 7 on average
    "50 MP": lambda: _resaved(_wallpapers(14, 25)[:4], (8660, 5774)),
    "12 MP P3 JPEG": lambda: _from_a_phone(_jpeg),
    "12 MP P3 HEIC": lambda: _from_a_phone(_heic),
}
