"""The metrics as `evaluate`, `run` and `demo` print them."""

from pathlib import Path
from typing import Any

import click

from amda.cli.common import print_json, print_table

POOLED = {
    "n": "n",
    "SROCC": "srocc",
    "95% interval": "srocc_interval",
    "within source": "within_source_srocc",
    "source only": "source_only_srocc",
    "PLCC": "plcc",
    "MSE": "mse",
    "accuracy": "accuracy",
    "within one": "within_one",
}
BRIEF = {"n": "n", "SROCC": "srocc", "95% interval": "srocc_interval", "MSE": "mse"}


def print_metrics(metrics: dict[str, dict[str, Any]], *, as_json: bool) -> None:
    if as_json:
        print_json(metrics)
        return
    print_table(["label", *POOLED], [[label, *_cells(of, POOLED)] for label, of in metrics.items()])
    if any(len(of["by_source"]) > 1 for of in metrics.values()):
        _print_parts(metrics, "by_source", "source", "By source")
    _print_parts(metrics, "compare", "other", "This minus the other, on the photos in common")
    if any(of["synthetic"] for of in metrics.values()):
        click.echo("These figures rest on synthetic ratings and say nothing about real taste.")


def print_run(metrics: dict[str, dict[str, Any]], out: Path, *, as_json: bool) -> None:
    print_metrics(metrics, as_json=as_json)
    if as_json:
        return
    folds = [
        [label, len(found["fold_srocc"]), found["srocc"], found["within_source_srocc"]]
        for label, of in metrics.items()
        if (found := of.get("cross_validation"))
    ]
    if folds:
        print_table(["label", "folds", "SROCC", "within source"], folds, "Cross-validated")
    click.echo(f"The model is in {out / 'model'}. Open {out / 'report.html'} in a browser.")


def _print_parts(metrics: dict[str, dict[str, Any]], key: str, heading: str, title: str) -> None:
    rows = [
        [label, name, *_cells(part, BRIEF)]
        for label, of in metrics.items()
        for name, part in of.get(key, {}).items()
    ]
    if rows:
        print_table(["label", heading, *BRIEF], rows, title, text_columns=2)


def _cells(metrics: dict[str, Any], columns: dict[str, str]) -> list[object]:
    values = (metrics[key] for key in columns.values())
    return ["{:.3f} to {:.3f}".format(*v) if isinstance(v, list) else v for v in values]
