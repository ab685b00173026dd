"""What a model's metrics mean, in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from amda.reports.model_tables import comparisons
from amda_builder.statistics.findings import SYNTHETIC, Finding, listing
from amda_core.progress import counted
from amda_model.evaluation import Evaluation

POOLING_GAIN = 0.1  # SROCC that comes from mixing sources, at which it is worth a warning


def model_findings(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    if any(figures["synthetic"] for one in evaluations for figures in one.metrics.values()):
        yield Finding(text=SYNTHETIC, warning=True)
    yield from map(_result, evaluations)
    yield from _verdicts(evaluations)
    for evaluation in evaluations:
        yield from _source_effects(evaluation)
    yield from (_left_out(one) for one in evaluations if one.left_out)


def _result(evaluation: Evaluation) -> Finding:
    label, figures = next(iter(evaluation.metrics.items()))
    photos = counted(figures["n"], "photo")
    if figures["srocc"] is None:
        text = f"{evaluation.name} has no SROCC for {label} on {photos}: too few, or all alike."
        return Finding(text=text, warning=True)
    text = f"{evaluation.name} ranks {label} on {photos} with SROCC {figures['srocc']:z.2f}"
    if interval := figures["srocc_interval"]:
        text += " (95% interval {:z.2f} to {:z.2f})".format(*interval)
    if figures["source_only_srocc"] is not None:
        text += f"; source alone gets {figures['source_only_srocc']:z.2f}"
    return Finding(text=f"{text}.", warning=False)


def _verdicts(evaluations: Sequence[Evaluation]) -> Iterator[Finding]:
    """One model is ahead of another only where the paired interval leaves out zero."""
    labels = defaultdict(list)
    for name, other, label, difference in comparisons(evaluations):
        low, high = difference["srocc_interval"] or (0, 0)
        verdict = "beats" if low > 0 else "trails" if high < 0 else "cannot be told from"
        gap = "" if difference["srocc"] is None else f" ({difference['srocc']:+z.2f})"
        labels[f"{name} {verdict} {other}"].append(label + gap)
    for verdict, where in labels.items():
        yield Finding(text=f"{verdict} on {listing(where)}, by SROCC.", warning=False)


def _source_effects(evaluation: Evaluation) -> Iterator[Finding]:
    unproven, inflated = [], []
    for label, figures in evaluation.metrics.items():
        pooled, interval = figures["srocc"], figures["srocc_interval"]
        if pooled is None:
            continue
        baseline, within = figures["source_only_srocc"], figures["within_source_srocc"]
        if baseline is not None and interval and interval[0] <= baseline:
            unproven.append(f"{label} ({pooled:z.2f} against {baseline:z.2f})")
        if within is not None and pooled - within >= POOLING_GAIN:
            inflated.append(f"{within:z.2f} for {label}")
    if unproven:
        text = f"{evaluation.name} does not clearly beat source alone on {listing(unproven)}."
        yield Finding(text=text, warning=True)
    if inflated:
        text = f"{evaluation.name} does worse within a source: SROCC {listing(inflated)}."
        yield Finding(text=text, warning=True)


def _left_out(evaluation: Evaluation) -> Finding:
    photos = counted(sum(evaluation.left_out.values()), "photo")
    reasons = listing(f"{rows:,} {reason}" for reason, rows in evaluation.left_out.items())
    return Finding(text=f"{evaluation.name} was not judged on {photos}: {reasons}.", warning=False)
