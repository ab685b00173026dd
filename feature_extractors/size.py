"""The size of the upright photo, in pixels."""

from feature_extractors.measurement import Measurement
from feature_extractors.photo import Photo


class Size(Measurement):
    name = "size"
    version = "1"
    columns = dict.fromkeys(("width", "height"), "int64")

    def measure(self, photo: Photo) -> dict[str, int]:
        return {"width": photo.width, "height": photo.height}


SIZE = Size()
