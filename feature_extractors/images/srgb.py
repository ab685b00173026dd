"""Pixels of any depth, mode and colour profile to 8-bit sRGB, with transparency over white."""

import cv2
import numpy as np
from PIL import Image

from amda_core.errors import AmdaError
from feature_extractors.images.profiles import convert_other, convert_rgb

GREY_MODES = ("1", "L", "LA", "La")
DEEP_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")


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
    colours = _opaque(image)
    if profile and colours.mode == "RGB":
        pixels = convert_rgb(np.asarray(colours), profile)
    elif profile and colours.mode != "LAB":
        pixels = convert_other(colours, profile)
    else:
        pixels = np.asarray(colours if colours.mode == "RGB" else colours.convert("RGB"))
    if (alpha := _alpha(image)) is None:
        return pixels
    white = Image.new("RGB", image.size, "white")
    return np.asarray(Image.composite(Image.fromarray(pixels), white, alpha))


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
    alpha = image.convert("LA" if image.mode == "La" else "RGBA").getchannel("A")
    return None if alpha.getextrema() == (255, 255) else alpha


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
