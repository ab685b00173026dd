"""The work on a batch of photos: read, hash, look up, decode once, measure what is missing."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from amda_core.errors import AmdaError
from feature_extractors.images.loader import UnusableImageError, load, read_file
from feature_extractors.images.padding import without_padding
from feature_extractors.measurement import Measurement
from feature_extractors.runner.cache import Cache
from feature_extractors.runner.job import NOT_MEASURED, OUT_OF_MEMORY, Item, Job


def measure_batch(
    job: Job, items: list[Item], cache: Cache, on_step: Callable[[], None] = lambda: None
) -> list[Item]:
    """Fill in the items, but for measurements that finish centrally. `on_step` marks progress."""
    for item in items:
        on_step()
        with _failing_alone(item):
            _read(item)
    cache.recall_values(job, items)
    for item in items:
        if not item.error and job.missing(item):
            on_step()
            with _failing_alone(item):
                _measure(job, item)
        item.image = None  # so that it does not travel back
    for measurement in job.measurements:
        if not measurement.finishes_centrally:
            finish(measurement, items, on_step)
    return items


def finish(
    measurement: Measurement, items: Sequence[Item], on_step: Callable[[], None] = lambda: None
) -> None:
    key = measurement.key
    waiting = [item for item in items if key in item.unfinished]
    for start in range(0, len(waiting), measurement.batch_size):
        if measurement.batch_size > 1:
            on_step()
        batch = waiting[start : start + measurement.batch_size]
        rows = measurement.finish([item.unfinished.pop(key) for item in batch])
        for item, row in zip(batch, rows, strict=True):
            item.values[key] = _plain_values(measurement, row)
            item.fresh.append(key)


@contextmanager
def _failing_alone(item: Item) -> Iterator[None]:
    try:
        yield
    except UnusableImageError as error:
        item.fail(str(error))
    except MemoryError:
        item.fail(OUT_OF_MEMORY)
    except AmdaError:
        raise
    except Exception as error:  # One odd photo must not end a run over millions.
        item.fail(f"{NOT_MEASURED} ({type(error).__name__}: {str(error).strip()})")


def _read(item: Item) -> None:
    item.sha256 = None
    if isinstance(item.image, str):
        item.image = read_file(item.image)
    if isinstance(item.image, bytes):
        item.sha256 = hashlib.sha256(item.image).hexdigest()


def _measure(job: Job, item: Item) -> None:
    photo = load(item.image, max_pixels=job.max_pixels)
    item.pixels, item.warning = photo.width * photo.height, photo.warning
    if item.original_size:
        photo = without_padding(photo, item.original_size)
    item.unfinished = {each.key: each.measure(photo) for each in job.missing(item)}


def _plain_values(measurement: Measurement, row: Mapping[str, Any]) -> list[Any]:
    """A row as the cache gives it back, so that a rerun gives the very same table."""
    return [
        None if row[name] is None else PLAIN[kind](row[name])
        for name, kind in measurement.columns.items()
    ]


PLAIN: dict[str, Callable[[Any], Any]] = {
    "float64": float,
    "int64": int,
    "string": str,
    "binary": bytes,
    "vector": lambda vector: vector.astype("<f4").tobytes(),
}
