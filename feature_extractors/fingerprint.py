"""A photo's fingerprint: its coarsest grey-level frequencies, which edits hardly change."""

import base64
from collections.abc import Mapping
from typing import ClassVar

import cv2
import numpy as np

from feature_extractors.measurement import Measurement
from feature_extractors.photo import Photo

THUMBNAIL = 64
SIDE = 18  # cosine frequencies kept along each axis
FREQUENCY = np.hypot(*np.mgrid[:SIDE, :SIDE]).astype(np.float32)
LEAST_DETAIL = 1.0


class Fingerprint(Measurement):
    name = "fingerprint"
    version = "0"
    columns: ClassVar[Mapping[str, str]] = {"fingerprint": "string"}

    def measure(self, photo: Photo) -> dict[str, str | None]:
        grey = cv2.cvtColor(photo.resized(THUMBNAIL, THUMBNAIL), cv2.COLOR_RGB2GRAY)
        spectrum = cv2.dct(grey.astype(np.float32))[:SIDE, :SIDE] / THUMBNAIL
        if np.linalg.norm(spectrum[FREQUENCY > 3]) < LEAST_DETAIL:
            return {"fingerprint": None}
        spectrum *= FREQUENCY
        levels = np.round(spectrum * (127 / np.abs(spectrum).max())).astype(np.int8)
        return {"fingerprint": base64.b64encode(levels.tobytes()).decode()}


FINGERPRINT = Fingerprint()
