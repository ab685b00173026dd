import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from amda.reports import check_destinations, write_report
from amda_core.errors import AmdaError
from amda_core.files import StrPath, check_not_an_input
from amda_core.manifest import Manifest
from amda_core.table_output import check_table_name, write_table
from amda_model.evaluation.entries import Entry, file_entry, model_entry
from amda_model.evaluation.judge import judge


def evaluate(
    model: StrPath | None = None,
    manifest: StrPath | None = None,
    *,
    split: str = "test",
    predictions: StrPath | None = None,
    scale: tuple[float, float] | None = None,
    compare: StrPath | Sequence[StrPath] = (),
    include_seen: bool = False,
    out: StrPath | None = None,
    html: StrPath | None = None,
    images: bool = True,
    figures: StrPath | None = None,
    device: str = "auto",
    jobs: int | None = None,
) -> dict[str, dict[str, Any]]:
    """Judge a model, or a file of scores, against the ratings in a manifest.

    Args:
        model: A model folder, or "zero-shot".
        manifest: The file that `build` wrote.
        split: train, valid, test or all.
        predictions: A table of any tool's scores, to judge in place of a model.
        scale: The lowest and highest score that such a table may hold, unless they are 0 and 1.
        compare: Other models or tables, each judged too and compared on the photos in common.
        include_seen: Keep the photos that a model was trained on, and their copies.
        out: A .parquet or .csv file for each photo's ratings and predictions.
        html: A file to write the report to.
        images: Whether the report holds thumbnails of the photos.
        figures: A folder for the report's figures and tables.
        device: auto, cpu or gpu.
        jobs: Photos to work on at once.

    Returns:
        The metrics of each label.
    """
    judged = [scorer for scorer in (model, predictions) if scorer is not None]
    if manifest is None or len(judged) != 1:
        raise AmdaError("Give a manifest, and either a model or --predictions.")
    judged += [compare] if isinstance(compare, str | os.PathLike) else compare
    check_destinations(html, figures)
    if out is not None:
        check_table_name(out)
        check_not_an_input(out, [manifest, *judged])
    dataset = Manifest.read(manifest)

    def entry(scorer: StrPath) -> Entry:
        if scorer is predictions or Path(scorer).is_file():
            return file_entry(Path(scorer), dataset, split, scale)
        return model_entry(
            str(scorer), dataset, split, include_seen=include_seen, device=device, jobs=jobs
        )

    evaluations = judge([entry(scorer) for scorer in judged], dataset)
    if out is not None:
        write_table(evaluations[0].predictions, out)
    if html is not None or figures is not None:
        write_report(html, evaluations=evaluations, images=images, figures=figures, jobs=jobs)
    return evaluations[0].metrics
