"""Arrays with a row per photo, kept on disk so that memory does not grow with their number."""

import os
import tempfile
from collections.abc import Iterable

import numpy as np

from amda_core.files import cache_folder


def on_disk(rows: Iterable[tuple[int, np.ndarray]], count: int) -> np.ndarray:
    """Map `count` rows of float32, given by position. Those that are not given are zeros."""
    shape: tuple[int, ...] = (0,)  # The first row tells it.
    # In the cache where possible, since the temporary folder is often held in memory.
    folder = cache_folder() if os.access(cache_folder(), os.W_OK) else None
    with tempfile.TemporaryFile(dir=folder) as file:
        # Through the file and not the mapping, so that a full disk is an error and no crash.
        for position, row in rows:
            shape = row.shape
            file.seek(position * row.nbytes)
            file.write(row.tobytes())
        if not file.tell():
            return np.zeros((count, *shape), np.float32)
        file.truncate(count * row.nbytes)
        # The mapping outlives the closed file, and frees its space when it goes.
        return np.memmap(file, np.float32, "c", shape=(count, *shape))
