"""Reports on datasets and models: each is one HTML file that opens offline."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from amda_core.errors import AmdaError
from amda_core.files import StrPath

if TYPE_CHECKING:
    from amda_core.manifest import Manifest
    from amda_model.evaluation import Evaluation


def write_report(
    out: StrPath | None,
    *,
    manifest: "Manifest | None" = None,
    evaluations: Sequence["Evaluation"] = (),
    images: bool = True,
    figures: StrPath | None = None,
    thresholds: Mapping[str, float] | None = None,
    jobs: int | None = None,
) -> None:
    """Report on a manifest, on the evaluations of some models, or on both.

    `out` is the page and `figures` a folder for each figure and table; either may be None.
    """
    check_destinations(out, figures)
    # Matplotlib takes a second to import, which printing a table should not have to wait for.
    from amda.reports.report import Report
    from amda_builder.statistics.audit import Audit

    audit = None if manifest is None else Audit(manifest, thresholds)
    Report(audit, evaluations).write(out, figures=figures, images=images, jobs=jobs)


def check_destinations(out: StrPath | None, *folders: StrPath | None) -> None:
    """Refuse, before any work, to put a report in the place of something else."""
    if out is not None and Path(out).exists() and Path(out).suffix.lower() not in (".html", ".htm"):
        raise AmdaError(f"{out} exists and is no report. Name a file that ends in .html.")
    for folder in folders:
        if folder is not None and Path(folder).is_file():
            raise AmdaError(f"{folder} is a file. Name a folder.")
