"""What a build tells its user at the end: where every row went."""

from collections.abc import Iterator

import pandas as pd

from amda_builder.splits import SplitReport, summary
from amda_core.manifest import SPLITS, Coverage, Manifest, SourceInfo
from amda_core.progress import counted, log


def log_account(manifest: Manifest, split_report: SplitReport) -> None:
    rows = manifest.rows
    for source in manifest.info.sources:
        log.info("\n  ".join(_source_lines(source)))
    for name, failed in rows.loc[rows["error"].notna(), ["source", "split", "id", "error"]].groupby(
        "source"
    ):
        log.warning(_failures(name, failed))
    for line in (*split_report.notes(), summary(rows)):
        log.info(line)
    if manifest.info.synthetic:
        log.info("Some of these ratings are synthetic.")


def _source_lines(source: SourceInfo) -> Iterator[str]:
    left_out = sum(source.left_out.values())
    read = f"{counted(source.rows_read, 'row')} read"
    if source.votes_read:
        read += f" (averaged from {counted(source.votes_read, 'vote')})"
    yield f"{source.name}: {read}, {source.rows_kept:,} kept, {left_out:,} left out"
    yield from (f"{count:,} left out: {reason}" for reason, count in source.left_out.items())
    yield from (_coverage(split, coverage) for split, coverage in source.coverage.items())
    yield from (f"{label} calibrated {how}" for label, how in source.calibration.items())
    yield from source.notes


def _coverage(split: str, coverage: Coverage) -> str:
    images = "" if coverage.with_image is None else f", an image for {coverage.with_image:,}"
    rows = counted(coverage.rows, "row")
    return f"{split}: of {rows}, raw ratings for {coverage.with_ratings:,}{images}"


def _failures(source: str, failed: pd.DataFrame) -> str:
    counts = failed["split"].value_counts()
    splits = ", ".join(f"{counts[split]:,} {split}" for split in SPLITS if split in counts)
    first = failed.iloc[0]
    return (
        f"{source}: {counted(len(failed), 'image')} missing or unreadable ({splits}), such as "
        f"{first['id']}: {first['error']}. Such rows stay, with the reason under `error`."
    )
