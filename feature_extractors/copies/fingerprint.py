"""A photo's fingerprint, which survives resizing, recompression, a change of tone and a trim.

It has two parts, both from a small square grey thumbnail. The *gist* says roughly where the light
and the edges of each direction are. A trim hardly moves it, so an index can look it up. The
*sketch* is the picture itself in 18 x 18 cosine frequencies, and settles whether a find is a copy.
"""

import base64
import binascii
from collections.abc import Sequence

import cv2
import numpy as np

from amda_core.errors import AmdaError
from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement

THUMBNAIL = 64
SKETCH_SIDE = 18
FREQUENCY = np.hypot(*np.mgrid[:SKETCH_SIDE, :SKETCH_SIDE]).astype(np.float32)

_DOWN, _ACROSS = np.nonzero((FREQUENCY > 0) & (FREQUENCY < 3.2))  # the gist's frequencies
_MIRRORED_MAPS = (1, 1, 1, -1, -1, 1, 1)  # what mirroring does to the sign of each of `_maps`
MIRRORED_GIST = np.outer(_MIRRORED_MAPS, (-1) ** _ACROSS).ravel().astype(np.float32)
MIRRORED_SKETCH = np.resize(np.array([1, -1], np.int8), SKETCH_SIDE)
GIST_SIZE = len(MIRRORED_GIST)
SIZE = GIST_SIZE + SKETCH_SIDE**2  # bytes; Base64 makes 4 characters of every 3

# A picture is blank unless this share of it has detail of this many grey levels.
LEAST_DETAILED_SHARE = 0.1
LEAST_DETAIL = 1.25


class Fingerprint(Measurement):
    """Null for a flat or nearly blank picture: those all look alike without being copies."""

    name = "fingerprint"
    version = "4"
    columns = {"fingerprint": "string"}  # noqa: RUF012

    def measure(self, photo: Photo) -> dict[str, str | None]:
        thumbnail = photo.resized(THUMBNAIL, THUMBNAIL).astype(np.float32)
        return {"fingerprint": fingerprint_of(cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY))}


FINGERPRINT = Fingerprint()


def fingerprint_of(grey: np.ndarray) -> str | None:
    """The fingerprint of a float32 thumbnail with levels from 0 to 255."""
    if _is_blank(grey):
        return None
    # Scenes have less of each higher frequency. Multiplying by it lets them all count alike.
    sketch = cv2.dct(grey)[:SKETCH_SIDE, :SKETCH_SIDE] * FREQUENCY
    return base64.b64encode(_quantised(_gist(grey)) + _quantised(sketch)).decode()


def unpack(fingerprints: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The gists and the sketches of these fingerprints, as int8."""
    if any(len(fingerprint) != SIZE * 4 // 3 for fingerprint in fingerprints):
        raise AmdaError(
            "These fingerprints were not made by this version of amda. Build the manifest again."
        )
    packed = np.fromiter(map(binascii.a2b_base64, fingerprints), f"V{SIZE}", len(fingerprints))
    levels = packed.view(np.int8).reshape(-1, SIZE)
    return levels[:, :GIST_SIZE], levels[:, GIST_SIZE:].reshape(-1, SKETCH_SIDE, SKETCH_SIDE)


def _is_blank(grey: np.ndarray) -> bool:
    # The band between two blurs has little of the noise. Gradients, vignettes and ruled lines are
    # constant along rows or columns in it, and go with the medians.
    detail = (cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 2))[4:-4, 4:-4]
    for _ in range(2):
        detail = (detail - np.sort(detail, axis=0)[len(detail) // 2]).T
    return np.count_nonzero(np.abs(detail) > LEAST_DETAIL) < LEAST_DETAILED_SHARE * detail.size


def _gist(grey: np.ndarray) -> np.ndarray:
    spectra = (_WAVES @ _maps(grey) @ _WAVES.T)[:, _DOWN, _ACROSS]
    spectra *= FREQUENCY[_DOWN, _ACROSS] ** 0.7
    lengths = np.linalg.norm(spectra, axis=1, keepdims=True)
    return spectra / np.maximum(lengths, 1e-3)


def _maps(grey: np.ndarray) -> np.ndarray:
    """Brightness, the strength of edges, and five harmonics of their direction."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.7)
    slopes = cv2.Sobel(smooth, -1, 1, 0) + 1j * cv2.Sobel(smooth, -1, 0, 1)
    steepness = np.abs(slopes)
    steepness = np.hypot(steepness, 0.3 * steepness.mean())  # noise in a clear sky has no direction
    direction = slopes / steepness
    strength = steepness**0.7  # so that one hard edge does not drown the rest
    second = strength * direction * direction
    third = second * direction
    fourth = third * direction
    return np.stack([grey, strength, second.real, second.imag, third.real, third.imag, fourth.real])


def _windowed_waves(count: int) -> np.ndarray:
    """The slowest cosines, made orthogonal under a window that fades out what a trim cuts off."""
    angles = np.pi * (np.arange(THUMBNAIL) + 0.5) / THUMBNAIL
    root_window = np.sqrt(np.sin(angles))[:, None]
    waves, _ = np.linalg.qr(np.cos(np.outer(angles, np.arange(count))) * root_window)
    return (waves * np.sign(waves[0]) * root_window).T.astype(np.float32)


_WAVES = _windowed_waves(_ACROSS.max() + 1)


def _quantised(values: np.ndarray) -> bytes:
    return np.round(values * (127 / max(np.abs(values).max(), 1e-6))).astype(np.int8).tobytes()
