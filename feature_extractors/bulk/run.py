"""A bulk job from end to end: any inputs, through the runner, to any output."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import pandas as pd
import pyarrow as pa

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.progress import Advance, counted, log, progress
from amda_core.table_output import TABLE_SUFFIXES, write_table
from feature_extractors.bulk.archives import Archive
from feature_extractors.bulk.inputs import Found, Inputs, as_list, find
from feature_extractors.bulk.shard_folder import Outcome, ShardFolder, output_names
from feature_extractors.bulk.shards import Measured, for_each_archive, measure_shard
from feature_extractors.groups import GROUPS
from feature_extractors.images import file_types
from feature_extractors.images.loader import MAX_PIXELS
from feature_extractors.manifest_columns import with_columns
from feature_extractors.measurement import Measurement
from feature_extractors.runner.job import TIMEOUT, Job
from feature_extractors.runner.measuring import to_frame
from feature_extractors.runner.scheduling import Scheduler, scheduling
from feature_extractors.runner.storage import absolute, is_url, writing

if TYPE_CHECKING:
    from amda_core.manifest import Manifest

T = TypeVar("T")

PHOTOS_PER_SHARD = 5000


def run_bulk(
    inputs: Inputs,
    measurements: Sequence[Measurement],
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    part: str | tuple[int, int] | None = None,
    max_pixels: int = MAX_PIXELS,
    timeout: float = TIMEOUT,
    task: str = "Measuring",
    names_in_manifest: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Measure a manifest's photos, or photos, folders, globs and archives.

    Gives the table, and writes it to `out` if that is a file. If `out` is a folder it gets a file
    per shard, and the table has a row per shard. `names_in_manifest` renames measured columns
    that would replace a manifest's own.
    """
    listed = as_list(inputs)
    target = None if out is None else os.fspath(out)
    to_folder = target is not None and _is_folder(target)
    job, share = Job(measurements, max_pixels, timeout), _share(part)
    manifest_file = _manifest_among(listed)
    found = Found() if manifest_file else find(listed)
    with scheduling(jobs, scheduler) as where:
        bulk = _Bulk(job, where, share, task, names_in_manifest or {})
        if manifest_file:
            return bulk.of_manifest(manifest_file, target, to_folder)
        if target and to_folder:
            return bulk.to_folder(found, target, _source_name(listed))
        frame = bulk.to_table(found)
    if target:
        save_table(frame, target)
    return frame


@dataclass
class _Bulk:
    job: Job
    where: Scheduler
    share: slice
    task: str
    names_in_manifest: Mapping[str, str]

    def to_table(self, found: Found) -> pd.DataFrame:
        photos, archives = found.photos[self.share], found.archives[self.share]
        job = self.job

        def work(archive: Archive, where: Scheduler, advance: Advance) -> Measured:
            return measure_shard(archive, job, where, advance)

        with progress(self.task, None if archives else len(photos)) as advance:
            parts = [measure_shard(photos, job, self.where, advance)]
            parts += for_each_archive(work, archives, self.where, advance, lambda m: len(m.table))
        table = pa.concat_tables([part.table for part in parts], promote_options="default")
        first = [name for name in ("path", "shard", "key") if name in table.column_names]
        frame = to_frame(table.select(list(dict.fromkeys(first + table.column_names))))
        _note_skipped(sum((part.skipped for part in parts), found.skipped))
        _note_errors(frame)
        return frame

    def to_folder(
        self, found: Found, url: str, source: str, rows: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """`rows` are a manifest's, which then stands in for `found`."""
        folder = ShardFolder(absolute(url), self.job, output_names(found.archives))
        count = len(found.photos if rows is None else rows)
        starts = range(0, count, PHOTOS_PER_SHARD)
        total = sum(min(PHOTOS_PER_SHARD, count - start) for start in starts[self.share])
        outcomes: list[Outcome] = []
        with progress(self.task, None if found.archives else total) as advance:
            for start in starts[self.share]:
                number, span = start // PHOTOS_PER_SHARD, slice(start, start + PHOTOS_PER_SHARD)
                folder.check_loose(number, source)
                if rows is None:
                    table = measure_shard(found.photos[span], self.job, self.where, advance).table
                else:
                    joined = self._joined(rows.iloc[span], advance)
                    table = pa.Table.from_pandas(joined, preserve_index=False)
                outcomes.append(folder.write_loose(number, table, source))
            folder.remove_loose_from(len(starts), source)
            outcomes += for_each_archive(
                folder.do_archive, found.archives[self.share], self.where, advance, lambda o: o.rows
            )
        _note_skipped(sum((outcome.skipped for outcome in outcomes), found.skipped))
        return _summary(outcomes)

    def of_manifest(self, file: str, target: str | None, to_folder: bool) -> pd.DataFrame:
        from amda_core.manifest import Manifest  # Plain folders need not wait for pydantic.

        manifest = Manifest.read(file)
        if manifest.rows["path"].isna().all():
            log.warning(f"{file} has no photos to measure: it was built with --labels-only.")
        if target and to_folder:
            return self.to_folder(Found(), target, _source_name([file]), manifest.rows)
        rows = manifest.rows.iloc[self.share].reset_index(drop=True)
        with progress(self.task, len(rows)) as advance:
            rows = self._joined(rows, advance)
        _note_errors(rows)
        if target and (is_url(target) or file_types.suffix(target) == ".csv"):
            save_table(rows, target)
        elif target:
            if Path(target).exists() and Path(target).samefile(file):
                _check_nothing_is_lost(file, manifest.rows, rows)
            self._updated(manifest, rows).write(target)
        return rows

    def _joined(self, rows: pd.DataFrame, advance: Advance) -> pd.DataFrame:
        paths = rows["path"].dropna().tolist()
        advance(len(rows) - len(paths))
        measured = measure_shard(paths, self.job, self.where, advance)
        return with_columns(rows, to_frame(measured.table), self.names_in_manifest)

    def _updated(self, manifest: "Manifest", rows: pd.DataFrame) -> "Manifest":
        versions = {
            each.name: each.version for each in self.job.measurements if each.name in GROUPS
        }
        manifest.info.feature_versions.update(versions)
        manifest.rows = rows
        return manifest


def _is_folder(target: str) -> bool:
    if target.endswith(("/", os.sep)) or (not is_url(target) and Path(target).is_dir()):
        return True
    suffix = Path(target).suffix.lower()
    if suffix in TABLE_SUFFIXES:
        return False
    if suffix or Path(target).is_file():
        raise AmdaError(f"{target} should end in .parquet or .csv, or in / to be a new folder.")
    return True


def _share(part: str | tuple[int, int] | None) -> slice:
    """Part N of N is also part 0, so job arrays may count from either 0 or 1."""
    if part is None:
        return slice(None)
    text = part if isinstance(part, str) else "/".join(map(str, part))
    match = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)
    if not match or int(match[1]) > int(match[2]) or not int(match[2]):
        raise AmdaError(f"--part takes I/N with I from 1 to N, such as 2/8, not {text!r}.")
    index, count = int(match[1]), int(match[2])
    return slice((index - 1) % count, None, count)


def _manifest_among(inputs: Sequence[object]) -> str | None:
    files = [each for each in inputs if isinstance(each, str) and each.lower().endswith(".parquet")]
    if not files or Path(files[0]).is_dir():
        return None
    if len(inputs) > 1:
        raise AmdaError(f"{files[0]} is taken for a manifest, which must be the only input.")
    return files[0]


def _source_name(inputs: Sequence[object]) -> str:
    """Enough of the inputs to notice another job's results in the same folder."""
    first = inputs[0]
    if not isinstance(first, str):
        return "images in memory"
    if is_url(first):
        return first
    return str(Path(first).resolve() if len(inputs) == 1 else Path(first).resolve().parent)


def _check_nothing_is_lost(file: str, before: pd.DataFrame, after: pd.DataFrame) -> None:
    if len(after) < len(before):
        raise AmdaError(f"One part would replace the whole of {file}. Name another --out.")
    failed = after[after["error"].notna() & before["error"].isna()]
    if len(failed):
        raise AmdaError(
            f"{counted(len(failed), 'photo')} of {file} can no longer be used, such as "
            f"{failed['path'].iloc[0]} ({failed['error'].iloc[0]}), so it is left as it was. "
            "Restore them, or name another --out."
        )


def save_table(frame: pd.DataFrame, target: str) -> None:
    """Like `write_table`, to a path or a URL."""
    with writing(target) as draft:
        write_table(frame, draft)


def _summary(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    columns = ["output", "rows", "errors", "was_finished"]
    summary = pd.DataFrame(map(vars, outcomes), columns=columns)
    if finished := summary["was_finished"].sum():
        log.info(f"{finished:,} of {len(summary):,} shards were finished already.")
    if errors := summary["errors"].sum():
        log.warning(f"{counted(errors, 'photo')} could not be used; the column `error` says why.")
    return summary


def _note_skipped(skipped: Counter[str]) -> None:
    if skipped:
        log.info(
            f"Skipped {skipped.total():,} that are not photos: {file_types.describe(skipped)}."
        )


def _note_errors(frame: pd.DataFrame) -> None:
    failed = frame[["path", "error"]].dropna(subset="error")
    if len(failed):
        path, error = failed.iloc[0]
        example = f"{path}: {error}" if isinstance(path, str) else error
        log.warning(
            f"{len(failed):,} of {len(frame):,} photos could not be used; the column `error` says "
            f"why. The first is {example}"
        )
