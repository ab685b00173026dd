"""The report on one model, or on several side by side."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from amda.reports import model_charts as charts
from amda.reports import model_photos as photos
from amda.reports import model_tables as tables
from amda.reports.blocks import Part, Section
from amda_builder.statistics.findings import SYNTHETIC, Finding, count, listing
from amda_model.evaluation import Evaluation

POOLING_GAIN = 0.1  # SROCC that comes from mixing sources, at which it is worth a warning


def model_part(evaluations: Sequence[Evaluation]) -> Part:
    evaluations = _briefly_named(evaluations)
    first = evaluations[0]
    found = [finding for topic in _TOPICS for finding in topic(evaluations)]
    return Part(
        "Model",
        headline={
            f"SROCC {label}": _figure(figures["srocc"]) for label, figures in first.metrics.items()
        },
        findings=found,
        sections=[
            Section(
                "Metrics",
                charts.srocc_intervals(evaluations),
                *charts.predicted_against_rated(evaluations),
                tables.metrics(evaluations),
                tables.differences(evaluations),
            ),
            Section(
                "Scored photos",
                photos.low_to_high(evaluations),
                photos.worst_misses(evaluations),
                photos.doubtful_ratings(evaluations),
            ),
            Section(
                "Breakdown",
                tables.breakdown(evaluations, "source"),
                tables.breakdown(evaluations, "category"),
                tables.accuracy_by_gap(evaluations),
                tables.evenly_distributed(evaluations),
            ),
            Section("Training", *charts.learning_curves(evaluations), tables.models(evaluations)),
        ],
    )


def _briefly_named(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Names come as paths. A report to be shared keeps only the ends that tell them apart."""
    distinct = {one.name: one for one in reversed(evaluations)}
    paths = {one.name: Path(os.path.abspath(one.name)).parts[1:] for one in evaluations}  # noqa: PTH100
    brief = {}
    for name, path in paths.items():
        others = set(paths.values()) - {path}
        shared = 1 + sum(any(o[-n:] == path[-n:] for o in others) for n in range(1, len(path)))
        brief[name] = "/".join(path[-shared:])

    def renamed(figures: dict[str, Any]) -> dict[str, Any]:
        compared = figures.get("compare", {})
        return figures | {"compare": {brief[other]: compared[other] for other in compared}}

    return [
        replace(
            distinct[name],
            name=brief[name],
            metrics={label: renamed(figures) for label, figures in distinct[name].metrics.items()},
        )
        for name in paths
    ]


def _synthetic(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    if any(figures["synthetic"] for one in evaluations for figures in one.metrics.values()):
        yield Finding(text=SYNTHETIC, warning=True)


def _results(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    for evaluation in evaluations:
        for label, figures in list(evaluation.metrics.items())[:1]:
            photos = count(figures["n"], "photo")
            if figures["srocc"] is None:
                text = f"{evaluation.name} has no SROCC for {label} on {photos}"
                yield Finding(text=f"{text}: they are too few, or all alike.", warning=True)
                continue
            text = f"{evaluation.name} ranks {label} on {photos} with SROCC {_estimate(figures)}"
            if figures["source_only_srocc"] is not None:
                text += f"; source alone gets {figures['source_only_srocc']:z.2f}"
            yield Finding(text=f"{text}.", warning=False)


def _source_effects(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    for evaluation in evaluations:
        unproven, inflated = [], []
        for label, figures in evaluation.metrics.items():
            baseline, interval = figures["source_only_srocc"], figures["srocc_interval"]
            if baseline is not None and interval and interval[0] <= baseline:
                unproven.append(f"{label} ({figures['srocc']:z.2f} against {baseline:z.2f})")
            within = figures["within_source_srocc"]
            if within is not None and (figures["srocc"] or 0) - within >= POOLING_GAIN:
                inflated.append(f"{within:z.2f} for {label}")
        if unproven:
            text = f"{evaluation.name} does not clearly beat source alone on {listing(unproven)}."
            yield Finding(text=text, warning=True)
        if inflated:
            text = f"Within a source, the SROCC of {evaluation.name} falls to {listing(inflated)}."
            yield Finding(text=text, warning=True)


def _comparisons(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    for name, other, label, difference in tables.comparisons(evaluations):
        if interval := difference["srocc_interval"]:
            verdict = (
                "beats" if interval[0] > 0 else "trails" if interval[1] < 0 else "is level with"
            )
            text = f"{name} {verdict} {other} on {label}: SROCC differs by {_estimate(difference)}."
            yield Finding(text=text, warning=False)


def _left_out(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    for evaluation in evaluations:
        if reasons := [f"{rows:,} {why}" for why, rows in evaluation.left_out.items()]:
            yield Finding(
                text=f"Photos left out for {evaluation.name}: {listing(reasons)}.", warning=False
            )


_TOPICS = (_synthetic, _results, _source_effects, _comparisons, _left_out)


def _estimate(figures: dict[str, Any]) -> str:
    interval = figures["srocc_interval"]
    bounds = f" (95% interval {interval[0]:z.2f} to {interval[1]:z.2f})" if interval else ""
    return _figure(figures["srocc"]) + bounds


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:z.2f}"
