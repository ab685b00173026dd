"""The one loader: any photo to upright 8-bit sRGB."""

import io
import os
import stat
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from feature_extractors.images import jpeg
from feature_extractors.images.named_gamuts import named_profile
from feature_extractors.images.photo import Photo
from feature_extractors.images.profiles import DamagedProfileError, convert_rgb
from feature_extractors.images.srgb import array_to_rgb, image_to_rgb

ImageInput = StrPath | bytes | np.ndarray | Image.Image

VERSION = "4"  # changes whenever some file's pixels would, which retires every cached value
MAX_PIXELS = 250_000_000
MAX_FILE_BYTES = 2**31
# Pillow reads many more, some by running other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF")

_pillow_settings = threading.Lock()


class UnusableImageError(AmdaError):
    """One image cannot be used. In a bulk job the message is that row's `error`."""


def load(image: ImageInput, *, max_pixels: int = MAX_PIXELS) -> Photo:
    """Load a path, a file's bytes, an RGB array (uint8, uint16 or 0-1 floats) or a PIL image."""
    if isinstance(image, str | os.PathLike):
        try:
            return load(read_file(image), max_pixels=max_pixels)
        except UnusableImageError as error:
            raise UnusableImageError(f"{image} cannot be used: {error}") from error
    if not isinstance(image, bytes | np.ndarray | Image.Image):
        raise AmdaError(
            f"An image is a path, bytes, an array or a PIL image, not {type(image).__name__}."
        )
    with _explaining_failures():
        if isinstance(image, np.ndarray):
            return Photo(array_to_rgb(image))
        if isinstance(image, Image.Image):
            return _decode(image, None, max_pixels)
        if jpeg.is_plain(image, max_pixels) and (pixels := jpeg.decode(image)) is not None:
            return Photo(pixels)
        with _open(image) as opened:
            return _decode(opened, image, max_pixels)


def read_file(path: StrPath) -> bytes:
    try:
        status = os.stat(path)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise UnusableImageError("not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise UnusableImageError(f"the file is over the limit of {MAX_FILE_BYTES >> 30} GiB")
        return Path(path).read_bytes()
    except FileNotFoundError as error:
        raise UnusableImageError("file not found") from error
    except (OSError, ValueError) as error:
        raise UnusableImageError(f"the file cannot be read ({error})") from error


@contextmanager
def _explaining_failures() -> Iterator[None]:
    try:
        yield
    except (AmdaError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise UnusableImageError(
            "not a JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF or HEIC image, or its header is damaged"
        ) from error
    except Exception as error:  # Decoders raise errors of every kind on damaged data.
        raise UnusableImageError(
            f"truncated, damaged or unsupported ({str(error).strip()})"
        ) from error


def _open(data: bytes) -> Image.Image:
    """Read the header alone."""
    if not data:
        raise UnusableImageError("the file is empty")
    with _strict_pillow():
        try:
            return Image.open(io.BytesIO(data), formats=FORMATS[:2])
        except UnidentifiedImageError:
            _register_rarer_formats()
            return Image.open(io.BytesIO(data), formats=FORMATS[2:])


@cache
def _register_rarer_formats() -> None:
    import pillow_heif
    from PIL import AvifImagePlugin

    Image.init()
    Image.register_open("HEIF", pillow_heif.HeifImageFile, pillow_heif.is_supported)
    if cv2.getNumThreads() == 1:  # as in a worker
        pillow_heif.options.DECODE_THREADS = AvifImagePlugin.DEFAULT_MAX_THREADS = 1


@contextmanager
def _strict_pillow() -> Iterator[None]:
    """Pillow refuses 200-megapixel phone photos, and other code may tell it to pad cut files.

    Both settings are global, so they are put back.
    """
    with _pillow_settings, warnings.catch_warnings(action="ignore"):
        before = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES
        Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES = None, False
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES = before


def _decode(image: Image.Image, data: bytes | None, max_pixels: int) -> Photo:
    if image.width * image.height > max_pixels:
        raise UnusableImageError(
            f"{image.width} x {image.height} pixels is over the limit of {max_pixels:,}; "
            "--max-pixels raises it"
        )
    pixels = _decode_jpeg(image, data) if data and image.format in ("JPEG", "MPO") else None
    with _strict_pillow():
        if pixels is None:
            image.load()
        orientation = _orientation(image)  # After loading, which turns a TIFF by itself.
    profile = image.info.get("icc_profile")
    if not profile and data and image.format in ("HEIF", "AVIF"):
        profile = named_profile(data)
    try:
        return Photo(_upright(_to_srgb(image, pixels, profile), orientation))
    except DamagedProfileError:
        warning = "its colour profile is damaged or does not fit it, so it was read as sRGB"
        return Photo(_upright(_to_srgb(image, pixels, None), orientation), warning)


def _to_srgb(image: Image.Image, pixels: np.ndarray | None, profile: bytes | None) -> np.ndarray:
    if pixels is None:
        return image_to_rgb(image, profile)
    return convert_rgb(pixels, profile) if profile else pixels


def _decode_jpeg(image: Image.Image, data: bytes) -> np.ndarray | None:
    """None where Pillow must decode it too; lost data has then been ruled out."""
    pixels = jpeg.decode(data, "CMYK" if image.mode == "CMYK" else "RGB")
    needs_pillow = image.mode == "CMYK" or (image.mode == "L" and "icc_profile" in image.info)
    return None if needs_pillow else pixels


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Viewers show a photo with unreadable EXIF as it is stored.
        return None


def _upright(pixels: np.ndarray, orientation: object) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    if orientation in (2, 6):
        return cv2.flip(pixels, 1)
    if orientation in (3, 7):
        return cv2.flip(pixels, -1)
    if orientation in (4, 8):
        return cv2.flip(pixels, 0)
    return pixels
