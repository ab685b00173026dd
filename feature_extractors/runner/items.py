"""From whatever stands for an image to the item that the runner works on."""

import os

import numpy as np
from PIL import Image

from amda_core.errors import AmdaError
from feature_extractors.images.loader import ImageInput
from feature_extractors.images.padding import MAX_SIDECAR_BYTES, Size, original_size
from feature_extractors.runner.cache import stamp
from feature_extractors.runner.job import Item
from feature_extractors.runner.storage import file_system, is_url, reaching

# This runs once for every file, and pathlib would double the time of a rerun.
# ruff: noqa: PTH100, PTH113, PTH116, PTH123


def to_item(image: ImageInput | None) -> Item:
    if isinstance(image, str | os.PathLike):
        name = os.fspath(image)
        item = _remote_item(name) if is_url(name) else _file_item(os.path.abspath(name))
        item.name = name
        return item
    if isinstance(image, bytes | bytearray | memoryview):
        return Item(bytes(image), len(image))
    if isinstance(image, np.ndarray):
        return Item(image, image.nbytes)
    if isinstance(image, Image.Image):
        return Item(image, 4 * image.width * image.height)
    if _is_null(image):
        return Item(None, error="no image file")
    raise AmdaError(
        f"An image is a path, bytes, an array or a PIL image, not {type(image).__name__}."
    )


def _is_null(value: object) -> bool:
    import pandas as pd

    return pd.isna(value) is True


def _file_item(path: str) -> Item:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return Item(path)  # Reading it will say what is wrong.
    return Item(path, status.st_size, _original_size_beside(path), stamp(path, status))


def _original_size_beside(path: str) -> Size | None:
    sidecar = path.rpartition(".")[0] + ".json"
    if not (os.access(sidecar, os.R_OK) and os.path.isfile(sidecar)):
        return None
    with open(sidecar, "rb") as file:
        return original_size(file.read(MAX_SIDECAR_BYTES))


def _remote_item(url: str) -> Item:
    try:
        with reaching(url):
            system, path = file_system(url)
            data = system.cat_file(path)
    except AmdaError as error:
        return Item(None, error=str(error))
    return Item(data, len(data))
