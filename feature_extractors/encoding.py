"""Pixels back into a file."""

import numpy as np
import simplejpeg

JPEG_QUALITY = 97


def to_jpeg(pixels: np.ndarray) -> bytes:
    """Encode RGB with next to no loss: high quality, and colour at full resolution."""
    contiguous = np.ascontiguousarray(pixels)
    return simplejpeg.encode_jpeg(contiguous, JPEG_QUALITY, colorsubsampling="444")
