"""From scores to metrics: pooled, within each source and category, and against rivals."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.folds import evenly_distributed, hash_of_ids
from amda_core.manifest import Manifest
from amda_core.progress import log, progress
from amda_core.ranks import source_only_srocc, srocc
from amda_model.evaluation import Evaluation
from amda_model.evaluation.entries import Entry
from amda_model.metrics import label_metrics, paired_difference

DESCRIPTIVE_COLUMNS = ("id", "path", "source", "category", "split", "group", "votes")
# These compare values and not only their order, so they need scores on the ratings' scale.
SCALE_BOUND = ("mse", "accuracy", "within_one")


def judge(entries: Sequence[Entry], manifest: Manifest) -> list[Evaluation]:
    """Evaluate each entry, and compare the first with the others under the key `compare`."""
    evaluations = [_evaluate(entry, manifest) for entry in entries]
    for entry, rival in zip(entries[1:], evaluations[1:], strict=True):
        _compare(evaluations[0], rival, entries[0].on_rating_scale and entry.on_rating_scale)
    return evaluations


def _evaluate(entry: Entry, manifest: Manifest) -> Evaluation:
    rows = manifest.rows.loc[entry.scores.index]
    labels = [label for label in entry.scores if (rows[label] + entry.scores[label]).notna().any()]
    left_out = {reason: count for reason, count in entry.left_out.items() if count}
    if left_out:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        log.warning(f"Rows left out for {entry.name}: {reasons}.")
    if not labels:
        raise AmdaError(f"No photo of this split has both a rating and a score from {entry.name}.")

    predictions = rows.filter([*DESCRIPTIVE_COLUMNS, *labels]).assign(
        **{f"predicted_{label}": _as_the_source_rates(entry, label, rows) for label in labels}
    )
    synthetic = manifest.info.synthetic or (entry.card is not None and entry.card.synthetic)
    train = manifest.rows.filter(["source", *labels])[manifest.rows["split"] == "train"]
    metrics = {}
    with progress("Metrics", len(labels)) as advance:
        for label in labels:
            rated = predictions.dropna(subset=[label, f"predicted_{label}"])
            metrics[label] = _label_report(rated, label, entry.on_rating_scale) | {
                "srocc_unscaled": srocc(rows[label], entry.scores[label]),
                "source_only_srocc": source_only_srocc(train, rated, label),
                "left_out": left_out,
                "synthetic": synthetic,
            }
            advance(1)
    return Evaluation(entry.name, entry.card, predictions, metrics, left_out)


def _as_the_source_rates(entry: Entry, label: str, rows: pd.DataFrame) -> Any:
    scores = entry.scores[label].to_numpy(dtype=float)
    return entry.card.on_source_scale(label, scores, rows["source"]) if entry.card else scores


def _label_report(rows: pd.DataFrame, label: str, on_scale: bool) -> dict[str, Any]:
    def metrics_of(part: pd.DataFrame) -> dict[str, Any]:
        predicted = part[f"predicted_{label}"]
        metrics = label_metrics(part[label], predicted, part["source"], groups=part["group"])
        return metrics if on_scale else _correlations_only(metrics)

    pooled = metrics_of(rows)

    def metrics_by(column: str) -> dict[str, Any]:
        return {
            str(name): pooled if len(part) == len(rows) else metrics_of(part)
            for name, part in rows.groupby(column)
        }

    return pooled | {
        "by_source": metrics_by("source"),
        "by_category": metrics_by("category"),
        "evenly_distributed": metrics_of(rows[evenly_distributed(rows[label], rows["id"])]),
        "test_ids": hash_of_ids(rows["id"]),
    }


def _compare(first: Evaluation, rival: Evaluation, on_scale: bool) -> None:
    for label, metrics in first.metrics.items():
        if label not in rival.metrics:
            continue
        column = f"predicted_{label}"
        rows = first.predictions.assign(rival=rival.predictions[column])
        rows = rows.dropna(subset=[label, column, "rival"])
        if len(rows):
            gain = paired_difference(rows[label], rows[column], rows["rival"], groups=rows["group"])
            compared = metrics.setdefault("compare", {})
            compared[rival.name] = gain if on_scale else _correlations_only(gain)
    if not any(rival.name in metrics.get("compare", {}) for metrics in first.metrics.values()):
        raise AmdaError(f"{first.name} and {rival.name} share no label and photo to compare on.")


def _correlations_only(metrics: dict[str, Any]) -> dict[str, Any]:
    return {key: None if key.startswith(SCALE_BOUND) else value for key, value in metrics.items()}
