"""The report on one model, or on several side by side."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from amda.reports import model_charts as charts
from amda.reports import model_photos as photos
from amda.reports import model_tables as tables
from amda.reports.blocks import Part, Section
from amda.reports.model_findings import model_findings
from amda.reports.table import cell_text
from amda_model.evaluation import Evaluation


def model_part(evaluations: Sequence[Evaluation]) -> Part:
    evaluations = _briefly_named(evaluations)
    first = evaluations[0]
    return Part(
        "Model",
        headline={
            f"SROCC {label}": cell_text(figures["srocc"], digits=2)
            for label, figures in first.metrics.items()
        },
        findings=list(model_findings(evaluations)),
        sections=[
            Section(
                "Results",
                photos.low_to_high(evaluations),
                charts.srocc_intervals(evaluations),
                *charts.predicted_against_rated(evaluations),
                tables.metrics(evaluations),
                tables.differences(evaluations),
            ),
            Section(
                "Misses",
                photos.worst_misses(first),
                photos.doubtful_ratings(evaluations),
            ),
            Section(
                "Breakdown",
                tables.breakdown(evaluations, "source"),
                tables.breakdown(evaluations, "category"),
                tables.accuracy_by_gap(evaluations),
                tables.evenly_distributed(evaluations),
            ),
            Section(
                "Training",
                *charts.learning_curves(evaluations),
                tables.models(evaluations),
                tables.cross_validation(evaluations),
            ),
        ],
    )


def _brief_names(paths: Sequence[str]) -> dict[str, str]:
    """Of each path, the least that tells it from the others: a report may be passed on."""
    parts = {path: Path(os.path.abspath(path)).parts[1:] for path in paths}  # noqa: PTH100

    def ending(own: tuple[str, ...]) -> str:
        others = set(parts.values()) - {own}
        shared = [n for n in range(1, len(own)) if any(other[-n:] == own[-n:] for other in others)]
        return "/".join(own[-len(shared) - 1 :])

    return {path: ending(own) for path, own in parts.items()}


def _briefly_named(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    brief = _brief_names([one.name for one in evaluations])
    if list(brief.values()) == ["model"]:  # the folder that `amda run` makes
        brief = dict.fromkeys(brief, "The model")

    def renamed(figures: dict[str, Any]) -> dict[str, Any]:
        compared = figures.get("compare", {})
        return figures | {"compare": {brief[other]: compared[other] for other in compared}}

    return [
        replace(
            one,
            name=brief[one.name],
            metrics={label: renamed(figures) for label, figures in one.metrics.items()},
        )
        for one in evaluations
    ]
