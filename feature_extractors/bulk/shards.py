"""A shard, which is an archive or a run of loose photos, and how it becomes a table."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pyarrow as pa
from joblib import delayed

from amda_core.progress import Advance
from feature_extractors.bulk.archives import Archive
from feature_extractors.images.loader import ImageInput
from feature_extractors.runner.items import to_item
from feature_extractors.runner.job import Item, Job
from feature_extractors.runner.measuring import measure_items
from feature_extractors.runner.scheduling import Scheduler

T = TypeVar("T")
Shard = Archive | Sequence[ImageInput | None]

ARCHIVES_AT_ONCE = 2  # on one machine: one is read while the other is measured


@dataclass
class Measured:
    table: pa.Table
    skipped: Counter[str]


def measure_shard(shard: Shard, job: Job, where: Scheduler, advance: Advance) -> Measured:
    """Give `path`, for an archive `shard` and `key`, and then the runner's columns."""
    skipped: Counter[str] = Counter()
    columns = ("path", "shard", "key") if isinstance(shard, Archive) else ("path",)
    names: deque[tuple[str | None, ...]] = deque()  # of the items that the runner has taken

    def items() -> Iterator[Item]:
        for name, item in _named_items(shard, skipped):
            names.append(name)
            yield item

    tables = []
    for table in measure_items(items(), job, where, advance):
        rows = [names.popleft() for _ in range(len(table))]
        for position, column in enumerate(columns):
            values = pa.array([printable(row[position]) for row in rows], pa.string())
            table = table.add_column(position, column, values)
        tables.append(table)
    return Measured(pa.concat_tables(tables), skipped)


def for_each_archive(
    work: Callable[[Archive, Scheduler, Advance], T],
    archives: Sequence[Archive],
    where: Scheduler,
    advance: Advance,
    count: Callable[[T], int],
) -> list[T]:
    """Do `work` on each archive. `count` says how many photos a result stands for."""
    if where.client is None:
        calls = [delayed(work)(archive, where, advance) for archive in archives]
        return list(where.run(calls, threads=min(ARCHIVES_AT_ONCE, len(calls)), in_order=True))
    if len(archives) < where.workers:  # Too few to go round, so their photos are shared out.
        return [work(archive, where, advance) for archive in archives]
    results = []
    calls = [delayed(_alone)(work, archive) for archive in archives]
    for result in where.run(calls, threads=where.workers, in_order=True):
        results.append(result)
        advance(count(result))
    return results


def printable(name: str | None) -> str | None:
    """Parquet holds UTF-8 only, and a file's name need not be."""
    if name is None or name.isascii():
        return name
    return os.fsencode(name).decode(errors="backslashreplace")


def _alone(work: Callable[[Archive, Scheduler, Advance], T], archive: Archive) -> T:
    """One thread of a cluster does a whole archive, so no photo crosses the network twice."""
    return work(archive, Scheduler(workers=1), lambda _: None)


def _named_items(
    shard: Shard, skipped: Counter[str]
) -> Iterator[tuple[tuple[str | None, ...], Item]]:
    if not isinstance(shard, Archive):
        for image in shard:
            yield (image if isinstance(image, str) else None,), to_item(image)
        return
    for name, item in shard.photos(skipped):
        item.name = shard.name if name is None else f"{shard.name}/{name}"
        yield (item.name, shard.name, name and shard.key(name)), item
