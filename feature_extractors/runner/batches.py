"""Cutting a chunk into batches, and measuring one batch wherever joblib has sent it."""

import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass

from amda_core.files import cache_folder
from feature_extractors.runner.cache import Cache
from feature_extractors.runner.job import Item, Job
from feature_extractors.runner.work import finish, measure_batch
from feature_extractors.runner.workers import POOL, WorkerLostError

Batch = dict[int, Item]  # by position in the chunk

# Long enough to be worth the trip to a worker; short enough that little is lost to Ctrl-C.
SECONDS_PER_BATCH = 0.25
FIRST_PHOTOS, MOST_PHOTOS, MOST_BYTES = 8, 256, 2**24

_central_finish = threading.Lock()


class Batcher:
    def __init__(self, job: Job, workers: int) -> None:
        self._workers = workers
        self._step = max((each.batch_size for each in job.measurements), default=1)
        self._photos = FIRST_PHOTOS

    def cut(self, todo: Batch) -> Iterator[Batch]:
        batch: Batch = {}
        size = 0
        for done, (position, item) in enumerate(todo.items(), 1):
            batch[position] = item
            size += item.size
            is_full = len(batch) >= self._photos or size >= MOST_BYTES
            # Batches shrink toward the end, so that the workers finish together.
            is_near_end = len(batch) * 2 * self._workers > len(todo) - done
            if (is_full and len(batch) % self._step == 0) or is_near_end:
                yield batch
                batch, size = {}, 0

    def learn(self, photos: int, seconds: float) -> None:
        fitting = int(photos * SECONDS_PER_BATCH / max(seconds, 1e-6))
        self._photos = max(1, min(fitting, MOST_PHOTOS))


@dataclass(frozen=True)
class Here:
    """What the threads of a run on one machine share. A cluster's threads get none."""

    cache: Cache
    slots: threading.Semaphore  # one is held while a worker process is in use
    is_lone_photo: bool  # It is not worth a process, and has no others to protect.


def run_batch(job: Job, batch: Batch, here: Here | None) -> tuple[Batch, float]:
    """Give the finished items, and the seconds that the work took."""
    cache = here.cache if here else Cache(cache_folder())
    items = list(batch.values())
    is_decoded = not all(isinstance(item.image, str | bytes) for item in items)
    with here.slots if here else nullcontext():
        started = time.perf_counter()
        if is_decoded or (here and here.is_lone_photo):
            items = measure_batch(job, items, cache)
        else:
            items = _measure_in_worker(job, items, cache)
        seconds = time.perf_counter() - started
    for measurement in job.measurements:
        if measurement.finishes_centrally:
            with _central_finish:
                finish(measurement, items)
    return dict(zip(batch, items, strict=True)), seconds


def _measure_in_worker(
    job: Job, items: list[Item], cache: Cache, is_retry: bool = False
) -> list[Item]:
    """If the worker is lost, each photo gets one more try, on its own."""
    try:
        with POOL.borrow() as worker:
            return worker.measure(job, items, cache)
    except WorkerLostError as error:
        if is_retry:
            return [Item(None, error=str(error))]
    return [_measure_in_worker(job, [item], cache, is_retry=True)[0] for item in items]
