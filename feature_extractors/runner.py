"""The one runner: any measurements on any number of photos, decoded once and cached."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import delayed

from amda_core.files import cache_folder
from amda_core.progress import Advance, log, progress
from feature_extractors.cache import Cache
from feature_extractors.items import to_item
from feature_extractors.job import TIMEOUT, Item, Job
from feature_extractors.loader import MAX_PIXELS, ImageInput
from feature_extractors.measurement import Measurement
from feature_extractors.scheduling import Scheduler, scheduling
from feature_extractors.work import finish, measure_batch
from feature_extractors.workers import POOL, WorkerLostError

# A chunk is what is in memory at once. These are per worker.
CHUNK_PHOTOS, CHUNK_BYTES = 2048, 2**26
# A batch is what a worker gets at once: enough to make the trip worth while.
BATCH_PHOTOS, BATCH_BYTES = 32, 2**22
SECONDS_BETWEEN_SAVES = 0.5

_central_finish = threading.Lock()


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
    cache = Cache(cache_folder())
    for number, chunk in enumerate(_chunks(items, where.workers)):
        cache.recall_files(chunk)
        cache.recall_values(job, chunk)
        todo = [i for i, item in enumerate(chunk) if not item.error and job.missing(item)]
        advance(len(chunk) - len(todo))
        # A lone photo is not worth a process, nor has it any others to protect.
        alone = number == 0 and len(chunk) == 1 and not where.client
        with closing(_measure_chunk(job, chunk, todo, where, cache, alone)) as counts:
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


def _measure_chunk(
    job: Job, chunk: list[Item], todo: list[int], where: Scheduler, cache: Cache, alone: bool
) -> Iterator[int]:
    """Replace the items at `todo` by finished ones, giving the size of each batch as it ends."""
    calls = [
        delayed(_run_batch)(job, {i: chunk[i] for i in batch}, where.slots, alone)
        for batch in _batches(job, chunk, todo, where.workers)
    ]
    unsaved: list[Item] = []
    saved_at = time.monotonic()
    try:
        for finished in where.run(calls):
            for position, item in finished.items():
                if item.warning:
                    log.warning(f"{item.name}: {item.warning}.")
                chunk[position] = item
            unsaved += finished.values()
            if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                cache.store(unsaved)
                unsaved, saved_at = [], time.monotonic()
            yield len(finished)
    finally:
        cache.store(unsaved)


def _batches(job: Job, chunk: list[Item], todo: list[int], workers: int) -> Iterator[list[int]]:
    liked = max((measurement.batch_size for measurement in job.measurements), default=1)
    batch: list[int] = []
    size = 0
    for done, position in enumerate(todo, 1):
        batch.append(position)
        size += chunk[position].size
        is_full = len(batch) >= liked and (len(batch) >= BATCH_PHOTOS or size >= BATCH_BYTES)
        # Batches shrink toward the end, so that the workers finish together.
        if is_full or len(batch) * 2 * workers > len(todo) - done:
            yield batch
            batch, size = [], 0


def _run_batch(
    job: Job, batch: dict[int, Item], slots: threading.Semaphore | None, alone: bool
) -> dict[int, Item]:
    cache = Cache(cache_folder())
    items = [replace(item) for item in batch.values()]
    if alone or not all(isinstance(item.image, str | bytes) for item in items):
        items = measure_batch(job, items, cache)
    else:
        with slots or nullcontext():
            items = _measure_apart(job, items, cache)
    for measurement in job.measurements:
        if measurement.finishes_centrally:
            with _central_finish:
                finish(measurement, items)
    return dict(zip(batch, items, strict=True))


def _measure_apart(job: Job, items: list[Item], cache: Cache, is_retry: bool = False) -> list[Item]:
    """Measure in a worker. If that is lost, give each photo one more try, on its own."""
    try:
        with POOL.borrow() as worker:
            return worker.measure(job, items, cache)
    except WorkerLostError as error:
        if is_retry:
            return [Item(None, error=str(error))]
    return [_measure_apart(job, [item], cache, is_retry=True)[0] for item in items]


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
