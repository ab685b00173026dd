"""Converting from an embedded ICC profile to sRGB.

Little CMS is the authority. It takes several times as long as decoding does, so where a probe of
colours shows that doing nothing, or a curve and a matrix, gives its results, that is done instead.
"""

import io
from collections.abc import Callable
from functools import lru_cache, partial

import cv2
import numpy as np
from PIL import Image, ImageCms

SRGB = ImageCms.createProfile("sRGB")
LEVELS = np.arange(256) / 255
LINEAR_STEPS = 2**14


class DamagedProfileError(Exception):
    pass


def _srgb_to_linear(values: np.ndarray) -> np.ndarray:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


# Those of Display P3, of Adobe RGB and of ProPhoto.
USUAL_CURVES = (_srgb_to_linear(LEVELS), LEVELS ** (563 / 256), LEVELS**1.8)


def convert_rgb(pixels: np.ndarray, profile: bytes) -> np.ndarray:
    return _rgb_converter(profile)(pixels)


def convert_other(image: Image.Image, profile: bytes) -> np.ndarray:
    """Convert a grey or CMYK image."""
    return np.asarray(_transform(profile, image.mode).apply(image))


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), SRGB, mode, "RGB")
    except (OSError, ImageCms.PyCMSError) as error:
        raise DamagedProfileError from error


@lru_cache(maxsize=32)
def _rgb_converter(profile: bytes) -> Callable[[np.ndarray], np.ndarray]:
    transform = _transform(profile, "RGB")

    def by_little_cms(pixels: np.ndarray) -> np.ndarray:
        return np.asarray(transform.apply(Image.fromarray(pixels)))

    levels = np.arange(0, 256, 15, dtype=np.uint8)
    probe = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    expected = by_little_cms(probe)
    # sRGB comes in many profiles under many names, so it too is known by its effect.
    if cv2.absdiff(probe, expected).max() <= 1:
        return lambda pixels: pixels
    if (colorants := _colorants(ImageCms.ImageCmsProfile(io.BytesIO(profile)).profile)) is not None:
        matrix = np.linalg.solve(np.asarray(_colorants(SRGB)), colorants)
        for curve in USUAL_CURVES:
            shortcut = partial(_by_matrix, curve=curve, matrix=matrix)
            if cv2.absdiff(shortcut(probe), expected).max() <= 1:
                return shortcut
    return by_little_cms


def _colorants(profile: ImageCms.core.CmsProfile) -> np.ndarray | None:
    colorants = (profile.red_colorant, profile.green_colorant, profile.blue_colorant)
    return np.array([each[0] for each in colorants if each]).T if all(colorants) else None


def _by_matrix(pixels: np.ndarray, curve: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    from feature_extractors.images.profile_kernel import through_matrix

    halfway = _srgb_to_linear((np.arange(255) + 0.5) / 255) * LINEAR_STEPS
    to_levels = np.searchsorted(halfway, np.arange(LINEAR_STEPS + 1)).astype(np.uint8)
    channels = pixels.reshape(-1)
    channels.flags.writeable = False  # or Numba would compile once for each kind of array
    to_steps = (curve * LINEAR_STEPS).astype(np.float32)
    return through_matrix(channels, to_steps, matrix.astype(np.float32), to_levels).reshape(
        pixels.shape
    )
