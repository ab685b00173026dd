"""The size at which a photo is looked at."""

from feature_extractors.images.photo import Photo


def size_within(photo: Photo, pixels: int) -> tuple[int, int]:
    """The width and height of the photo shrunk to about this many pixels. It never grows."""
    scale = min(1.0, (pixels / (photo.width * photo.height)) ** 0.5)
    # A side cannot fall below one pixel, so in a sliver the other has to be capped.
    width, height = (min(max(1, round(s * scale)), pixels) for s in (photo.width, photo.height))
    return width, height
