"""The white bars that img2dataset adds by default to make every photo square."""

import json

from feature_extractors.images.photo import Photo

Size = tuple[int, int]

MAX_SIDECAR_BYTES = 2**20
WHITE = 245  # the least mean level of a bar, whose edge JPEG blurs


def original_size(sidecar: bytes) -> Size | None:
    """The width and height before resizing, if a sample's JSON gives them."""
    try:
        sample = json.loads(sidecar)
        width, height = int(sample["original_width"]), int(sample["original_height"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
    return (width, height) if width > 0 and height > 0 else None


def without_padding(photo: Photo, original: Size) -> Photo:
    """The middle of the photo in its original shape, if what lies outside that is white.

    The JSON does not say whether a photo was padded or cropped to its new shape; the bars do.
    """
    scale = min(photo.width / original[0], photo.height / original[1])
    width, height = (max(1, round(side * scale)) for side in original)
    left, top = (photo.width - width) // 2, (photo.height - height) // 2
    inside = photo.pixels[top : top + height, left : left + width]
    outside = photo.pixels.size - inside.size
    if not outside or (int(photo.pixels.sum()) - int(inside.sum())) / outside < WHITE:
        return photo
    return Photo(inside.copy(), photo.warning, (left, top))
