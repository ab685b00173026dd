"""The size of the upright photo, in pixels."""

from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement


class Size(Measurement):
    name = "size"
    version = "1"
    columns = dict.fromkeys(("width", "height"), "int64")

    def measure(self, photo: Photo) -> dict[str, int]:
        return {"width": photo.width, "height": photo.height}


SIZE = Size()
