"""The small picture of a photo that reports show."""

import cv2

from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement

LONG_SIDE = 216
JPEG_SETTINGS = (cv2.IMWRITE_JPEG_QUALITY, 60, cv2.IMWRITE_JPEG_OPTIMIZE, 1)
MOST_BYTES = 6500  # so that a report's size follows from its number of photos


class Thumbnail(Measurement):
    name = "thumbnail"
    version = "2"
    columns = {"thumbnail": "binary"}  # noqa: RUF012

    def measure(self, photo: Photo) -> dict[str, bytes]:
        scale = min(1, LONG_SIDE / max(photo.width, photo.height))
        while len(jpeg := _encode(photo, scale)) > MOST_BYTES:
            scale *= 0.95 * (MOST_BYTES / len(jpeg)) ** 0.5
        return {"thumbnail": jpeg}


def _encode(photo: Photo, scale: float) -> bytes:
    width, height = (max(1, round(side * scale)) for side in (photo.width, photo.height))
    pixels = cv2.cvtColor(photo.resized(width, height), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, JPEG_SETTINGS)[1].tobytes()


THUMBNAIL = Thumbnail()
