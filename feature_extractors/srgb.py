"""Pixels of any depth, mode and colour profile to 8-bit sRGB, with transparency over white."""

import io
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageCms

from amda_core.errors import AmdaError

GREY_MODES = ("1", "L", "LA", "La")
DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")


class DamagedProfileError(Exception):
    pass


def array_to_rgb(array: np.ndarray) -> np.ndarray:
    """Take height x width grey, or height x width x (grey, RGB or RGBA)."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or not array.size:
        raise AmdaError(
            "An image array is height x width, or height x width x 1, 3 (RGB) or 4 (RGBA), "
            f"and this one has the shape {array.shape}."
        )
    try:
        pixels = np.ascontiguousarray(_to_8_bits(array))
    except ValueError as error:
        raise AmdaError(f"This image array cannot be used: {error}.") from error
    if pixels.shape[2] == 1:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    return pixels if pixels.shape[2] == 3 else image_to_rgb(Image.fromarray(pixels), None)


def image_to_rgb(image: Image.Image, profile: bytes | None) -> np.ndarray:
    alpha = _alpha(image)
    colours = _opaque(image)
    if colours.mode == "LAB":
        colours = colours.convert("RGB")
    elif profile and (transform := _transform(profile, colours.mode)):
        colours = transform.apply(colours)
    if colours.mode != "RGB":
        colours = colours.convert("RGB")
    if alpha is not None:
        colours = Image.composite(colours, Image.new("RGB", image.size, "white"), alpha)
    return np.asarray(colours)


def apply_profile(pixels: np.ndarray, profile: bytes | None) -> np.ndarray:
    """Convert 8-bit RGB pixels."""
    if profile and (transform := _transform(profile, "RGB")):
        return np.asarray(transform.apply(Image.fromarray(pixels)))
    return pixels


def _to_8_bits(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind == "u" and array.dtype.itemsize == 2:
        return ((array.astype(np.uint32) + 128) // 257).astype(np.uint8)
    if array.dtype.kind in "fb" and array.min() >= 0 and array.max() <= 1:
        return np.rint(array * np.float32(255)).astype(np.uint8)
    raise ValueError(
        f"pixels must be uint8, uint16 or floats from 0 to 1, and these are {array.dtype} "
        f"from {array.min()} to {array.max()}"
    )


def _alpha(image: Image.Image) -> Image.Image | None:
    if not image.has_transparency_data:
        return None
    if image.mode in DEEP_GREY_MODES:
        return Image.fromarray(np.asarray(image) != image.info["transparency"])
    return image.convert("LA" if image.mode == "La" else "RGBA").getchannel("A")


def _opaque(image: Image.Image) -> Image.Image:
    """The image less its transparency, in the mode that its colour profile describes."""
    if image.mode in DEEP_GREY_MODES:
        values = np.asarray(image)
        if image.mode == "I" and values.min() >= 0 and values.max() < 2**16:
            values = values.astype(np.uint16)
        return Image.fromarray(_to_8_bits(values))
    if image.mode in ("RGB", "L", "CMYK", "LAB"):
        return image
    if image.mode in GREY_MODES:
        return image.convert("LA").getchannel("L")
    return image.convert("RGBA").convert("RGB")


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The conversion from this profile to sRGB, or None if it is sRGB already."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
        )
    except (OSError, ImageCms.PyCMSError) as error:
        raise DamagedProfileError from error
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """sRGB comes in many profiles under many names, so it is known by its effect."""
    levels = np.arange(0, 256, 15, dtype=np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(colours)))
    return bool(cv2.absdiff(colours, converted).max() <= 1)
