"""The tables of the model report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from amda.reports.table import Cell, Table
from amda_model.evaluation import Evaluation

Figures = dict[str, Any]

METRICS = {
    "n": "Photos",
    "srocc": "SROCC",
    "srocc_interval": "95% interval",
    "plcc": "PLCC",
    "mse": "MSE",
    "accuracy": "Accuracy",
    "within_one": "Within 0.1",
}
BESIDE_SOURCE = {
    "within_source_srocc": "Within source",
    "srocc_unscaled": "Unscaled",
    "source_only_srocc": "Source only",
}


def labels_of(evaluations: Sequence[Evaluation]) -> list[str]:
    return list(dict.fromkeys(label for one in evaluations for label in one.metrics))


def results(evaluations: Sequence[Evaluation]) -> Iterator[tuple[str, str, Figures]]:
    """Each label with each model's name and its metrics for that label."""
    for label in labels_of(evaluations):
        for evaluation in evaluations:
            if label in evaluation.metrics:
                yield label, evaluation.name, evaluation.metrics[label]


def comparisons(evaluations: Sequence[Evaluation]) -> Iterator[tuple[str, str, str, Figures]]:
    """Two models' names, a label, and the first's metrics minus the second's."""
    for label, name, figures in results(evaluations):
        for other, difference in figures["compare"].items():
            yield name, other, label, difference


def metrics(evaluations: Sequence[Evaluation]) -> Table:
    columns, note = METRICS, "Accuracy splits the ratings at 0.5."
    if any(len(figures["by_source"]) > 1 for _, _, figures in results(evaluations)):
        columns = dict(list(METRICS.items())[:3]) | BESIDE_SOURCE | METRICS
        note += (
            " Predictions have the scale and offset that a model learnt for each source;"
            " Unscaled is the SROCC without them, as on photos of unknown source."
        )
    lines = [([label], name, figures) for label, name, figures in results(evaluations)]
    return _table("metrics", "Metrics", ["Label"], lines, columns, note)


def breakdown(evaluations: Sequence[Evaluation], by: str) -> Table:
    lines = [
        ([part, label], name, metrics)
        for label, name, figures in results(evaluations)
        if len(parts := figures[f"by_{by}"]) > 1
        for part, metrics in parts.items()
    ]
    lines.sort(key=lambda line: line[0][0])
    return _table(f"metrics-by-{by}", f"By {by}", [by.capitalize(), "Label"], lines, METRICS)


def evenly_distributed(evaluations: Sequence[Evaluation]) -> Table:
    lines = [
        ([label], name, figures["evenly_distributed"])
        for label, name, figures in results(evaluations)
    ]
    title = "On the evenly distributed test set"
    note = "A subset in which low, middling and high ratings are about equally common."
    return _table("metrics-evenly-distributed", title, ["Label"], lines, METRICS, note)


def accuracy_by_gap(evaluations: Sequence[Evaluation]) -> Table:
    lines = [
        ([label], name, {gap: kept["accuracy"] for gap, kept in gaps.items()})
        for label, name, figures in results(evaluations)
        if (gaps := figures["accuracy_by_gap"])
    ]
    columns = {gap: f"Gap {gap}" for _, _, gaps in lines for gap in gaps}
    note = "Ratings within half a gap of the middle are left out. Gaps are on a scale of 0 to 10."
    return _table("accuracy-by-gap", "Accuracy by gap", ["Label"], lines, columns, note)


def differences(evaluations: Sequence[Evaluation]) -> Table:
    return Table(
        "differences",
        "First model minus second",
        ["First", "Second", "Label", *METRICS.values()],
        [[*names, *_cells(difference, METRICS)] for *names, difference in comparisons(evaluations)],
        note="On the photos that both were judged on, with a paired interval.",
        text_columns=3,
    )


def models(evaluations: Sequence[Evaluation]) -> Table:
    return Table(
        "models",
        "What was trained",
        ["Model", "Preset", "Backbone", "Precision", "Training rows", "Validation rows"],
        [
            [
                one.name,
                card.preset,
                card.backbone,
                card.precision,
                *_cells(card.rows, ["train", "valid"]),
            ]
            for one in evaluations
            if (card := one.card)
        ],
        text_columns=4,
    )


def cross_validation(evaluations: Sequence[Evaluation]) -> Table:
    lines = [
        (
            [label, folds.group_by or "copies"],
            one.name,
            {"folds": folds.folds, "srocc": srocc, "within": folds.within_source_srocc[label]},
        )
        for one in evaluations
        if one.card and (folds := one.card.cross_validation)
        for label, srocc in folds.srocc.items()
    ]
    columns = {"folds": "Folds", "srocc": "Mean SROCC", "within": "Within source"}
    return _table("cross-validation", "Cross-validation", ["Label", "Grouped by"], lines, columns)


def _table(
    name: str,
    title: str,
    keys: list[str],
    lines: Sequence[tuple[list[str], str, Figures]],
    columns: Mapping[str, str],
    note: str = "",
) -> Table:
    """A row for each line of keys, model and figures. A lone model needs no column."""
    several = len({model for _, model, _ in lines}) > 1
    header = [*keys, "Model"] if several else keys
    rows = [
        [*names, *([model] if several else []), *_cells(figures, list(columns))]
        for names, model, figures in lines
    ]
    return Table(name, title, [*header, *columns.values()], rows, note, text_columns=len(header))


def _cells(figures: Figures, keys: Sequence[str] | Mapping[str, str]) -> list[Cell]:
    return [
        "{:z.3f} to {:z.3f}".format(*value) if isinstance(value, list | tuple) else value
        for value in map(figures.get, keys)
    ]
