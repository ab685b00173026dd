"""A folder of results with one Parquet file per shard, which is also the record of what is done."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from amda_core.errors import AmdaError
from amda_core.progress import Advance, log
from feature_extractors.bulk.archives import Archive
from feature_extractors.bulk.shards import measure_shard, printable
from feature_extractors.images import loader
from feature_extractors.images.file_types import ARCHIVE_SUFFIXES
from feature_extractors.runner.job import PASSING_FAULTS, Job
from feature_extractors.runner.scheduling import Scheduler
from feature_extractors.runner.storage import file_system, reaching, writing

RECORD_KEY = b"amda_shard"
LOOSE_NAME = "photos-{:05}.parquet"


@dataclass
class Outcome:
    output: str
    rows: int
    errors: int
    was_finished: bool = False  # by an earlier run
    skipped: Counter[str] = field(default_factory=Counter)


def output_names(archives: Sequence[Archive]) -> dict[str, str]:
    """Each archive's stem, with its suffix and as many folders as it takes to tell them apart."""
    ending = re.compile("|".join(f"{re.escape(each)}$" for each in ARCHIVE_SUFFIXES), re.I)
    parts = {each.url: PurePosixPath(each.url).parts[1:] for each in archives}
    candidates = [{url: ending.sub("", steps[-1]) for url, steps in parts.items()}] + [
        {url: "-".join(steps[-depth:]) for url, steps in parts.items()}
        for depth in range(1, max(map(len, parts.values()), default=0) + 1)
    ]
    for names in candidates:
        if len({name.casefold() for name in names.values()}) == len(names):
            return {url: f"{printable(name)}.parquet" for url, name in names.items()}
    raise AmdaError("Two of these archives have the same name. Name each of them once.")


@dataclass(frozen=True)
class ShardFolder:
    url: str
    job: Job
    names: dict[str, str]  # by archive

    def do_archive(self, archive: Archive, where: Scheduler, advance: Advance) -> Outcome:
        output = self._file(self.names[archive.url])
        record = {"source": archive.url, "state": _state(archive), "job": self._job()}
        earlier = _read_record(output)
        if earlier and earlier["state"] == record["state"] and earlier["job"] == record["job"]:
            if earlier["is_complete"]:
                advance(earlier["rows"])
                return Outcome(output, earlier["rows"], earlier["errors"], was_finished=True)
        elif earlier and all(earlier[key] != record[key] for key in ("source", "state")):
            raise AmdaError(
                f"{output} holds the results of {earlier['source']}, not of {archive.url}. "
                "Name another folder, or delete that file."
            )
        measured = measure_shard(archive, self.job, where, advance)
        table = measured.table
        is_broken = table["key"].null_count > 0
        if is_broken and earlier and earlier["is_complete"]:
            log.warning(f"{archive.url}: {table['error'][-1]}. {output} is kept as it was.")
            return Outcome(output, earlier["rows"], earlier["errors"], was_finished=True)
        outcome = _write(output, table, record)
        outcome.skipped = measured.skipped
        return outcome

    def check_loose(self, number: int, source: str) -> None:
        output = self._file(LOOSE_NAME.format(number))
        if (earlier := _read_record(output)) and earlier["source"] != source:
            raise AmdaError(
                f"{output} holds the results of other photos ({earlier['source']}). "
                "Name another folder, or delete that file."
            )

    def write_loose(self, number: int, table: pa.Table, source: str) -> Outcome:
        """Loose photos may have changed, so their shards are always redone, from the cache."""
        record = {"source": source, "state": None, "job": self._job()}
        return _write(self._file(LOOSE_NAME.format(number)), table, record)

    def remove_loose_from(self, number: int, source: str) -> None:
        """Remove what a run over more photos left, whose rows would otherwise be there twice."""
        output = self._file(LOOSE_NAME.format(number))
        while (record := _read_record(output)) and record["source"] == source:
            system, path = file_system(output)
            system.rm_file(path)
            number += 1
            output = self._file(LOOSE_NAME.format(number))

    def _file(self, name: str) -> str:
        return f"{self.url.rstrip('/')}/{name}"

    def _job(self) -> list[object]:
        keys = [measurement.key for measurement in self.job.measurements]
        return [loader.VERSION, self.job.max_pixels, *keys]


def _state(archive: Archive) -> list[object]:
    """What can be learnt of an archive's content without opening it."""
    with reaching(archive.url):
        system, path = file_system(archive.url)
        info = system.info(path)
    marks = (info.get(key) for key in ("ETag", "etag", "mtime", "updated", "last_modified"))
    return [info["size"], str(next(filter(None, marks), ""))]


def _read_record(output: str) -> dict[str, Any] | None:
    with reaching(output):
        system, path = file_system(output)
        if not system.exists(path):
            return None
        try:
            with system.open(path) as file:
                metadata = pq.read_schema(file).metadata or {}
        except pa.ArrowInvalid:
            return None  # What a crash of the machine leaves; there is nothing in it to keep.
    if RECORD_KEY not in metadata:
        # img2dataset keeps 00000.parquet beside 00000.tar.
        raise AmdaError(f"{output} is there already, and amda did not write it. Name a new folder.")
    return json.loads(metadata[RECORD_KEY])


def _write(output: str, table: pa.Table, record: dict[str, Any]) -> Outcome:
    errors = [error for error in table["error"].to_pylist() if error]
    record = record | {
        "rows": len(table),
        "errors": len(errors),
        "is_complete": not any(error.startswith(PASSING_FAULTS) for error in errors),
    }
    with writing(output) as draft:
        pq.write_table(table.replace_schema_metadata({RECORD_KEY: json.dumps(record)}), draft)
    return Outcome(output, len(table), len(errors))
