"""The one runner: any measurements on any number of photos, decoded once and cached."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence, Sized
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import delayed

from amda_core.files import cache_folder
from amda_core.progress import Advance, log, progress
from feature_extractors.images.loader import MAX_PIXELS, ImageInput
from feature_extractors.measurement import Measurement
from feature_extractors.runner.batches import Batcher, Here, run_batch
from feature_extractors.runner.cache import Cache
from feature_extractors.runner.items import to_item
from feature_extractors.runner.job import TIMEOUT, Item, Job
from feature_extractors.runner.scheduling import Scheduler, scheduling

# A chunk is what is in memory at once. These are per worker.
CHUNK_PHOTOS, CHUNK_BYTES = 2048, 2**26
SECONDS_BETWEEN_SAVES = 0.5


def measure(
    images: Iterable[ImageInput | None],
    measurements: Sequence[Measurement],
    **options: Any,
) -> pd.DataFrame:
    """A row per image, in order. The options are those of `measure_in_chunks`."""
    return pd.concat(measure_in_chunks(images, measurements, **options))


def measure_in_chunks(
    images: Iterable[ImageInput | None],
    measurements: Sequence[Measurement],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    task: str = "Measuring",
    max_pixels: int = MAX_PIXELS,
    timeout: float = TIMEOUT,
) -> Iterator[pd.DataFrame]:
    """Give `sha256`, `error` and the measurements' columns, indexed by position in `images`.

    A row with an `error` has nulls for values.
    """
    job = Job(measurements, max_pixels, timeout)
    total = len(images) if isinstance(images, Sized) else None
    start = 0
    with scheduling(jobs, scheduler) as where, progress(task, total) as advance:
        for table in measure_items(map(to_item, images), job, where, advance):
            frame = to_frame(table)
            frame.index += start
            start += len(frame)
            yield frame


def measure_items(
    items: Iterable[Item], job: Job, where: Scheduler, advance: Advance
) -> Iterator[pa.Table]:
    """Give a table for each chunk of the items, and an empty one if there are none."""
    cache, batcher = Cache(cache_folder()), Batcher(job, where.workers)
    for number, chunk in enumerate(_chunks(items, where.workers)):
        is_lone = number == 0 and len(chunk) == 1
        with closing(_complete(job, chunk, where, batcher, cache, is_lone)) as counts:
            for count in counts:
                advance(count)
        yield _table(job, chunk)


def to_frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)


def _chunks(items: Iterable[Item], workers: int) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    held = 0
    for item in items:
        if len(chunk) >= CHUNK_PHOTOS * workers or (held >= CHUNK_BYTES * workers and chunk[1:]):
            yield chunk
            chunk, held = [], 0
        chunk.append(item)
        held += 0 if isinstance(item.image, str) else item.size
    yield chunk


def _complete(
    job: Job, chunk: list[Item], where: Scheduler, batcher: Batcher, cache: Cache, is_lone: bool
) -> Generator[int, None, None]:
    """Replace the chunk's items by finished ones, giving their number as they come."""
    cache.recall_files(chunk)
    cache.recall_values(job, chunk)
    todo = {i: item for i, item in enumerate(chunk) if not item.error and job.missing(item)}
    yield len(chunk) - len(todo)

    here = None if where.client else Here(cache, where.slots, is_lone)
    calls = (delayed(run_batch)(job, batch, here) for batch in batcher.cut(todo))
    unsaved: list[Item] = []
    saved_at = time.monotonic()
    try:
        # Twice as many threads as workers, so that a worker's next batch is always waiting.
        for batch, seconds in where.run(calls, threads=min(2 * where.workers, len(todo))):
            batcher.learn(len(batch), seconds)
            for position, item in batch.items():
                chunk[position] = item
                if item.warning:
                    log.warning(f"{item.name}: {item.warning}.")
            unsaved += batch.values()
            if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                cache.store(unsaved)
                unsaved, saved_at = [], time.monotonic()
            yield len(batch)
    finally:
        cache.store(unsaved)


def _table(job: Job, items: Sequence[Item]) -> pa.Table:
    columns = {
        "sha256": pa.array([item.sha256 for item in items], pa.string()),
        "error": pa.array([item.error for item in items], pa.string()),
    }
    for measurement in job.measurements:
        key, blank = measurement.key, [None] * len(measurement.columns)
        rows = [item.values.get(key, blank) for item in items]
        for position, (name, kind) in enumerate(measurement.columns.items()):
            columns[name] = _column([row[position] for row in rows], kind)
    return pa.table(columns)


def _column(values: list[Any], kind: str) -> pa.Array:
    if kind != "vector":
        return pa.array(values, pa.type_for_alias(kind))
    vectors = [None if value is None else np.frombuffer(value, "<f4") for value in values]
    return pa.array(vectors, pa.large_list(pa.float32()))
