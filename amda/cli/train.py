from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import PATH, json_option, print_json, print_table
from amda.cli.training_options import training_options
from amda_core.progress import counted


@click.command("train")
@click.argument("manifest", type=PATH)
@click.option("--out", "-o", type=PATH, required=True, help="The model folder to write.")
@click.option(
    "--preset",
    type=click.Choice(["fast", "best", "paper"]),
    default="fast",
    show_default=True,
    help="A frozen EfficientNet-B0, a frozen SigLIP2, or the paper's fine-tuning in stages.",
)
@click.option(
    "--folds", type=click.IntRange(min=2), help="Also cross-validate, over all of the rows."
)
@training_options
@click.option("--precision", type=click.Choice(["float32", "int8"]), help="Of a frozen backbone.")
@click.option("--fusion/--no-fusion", default=None, help="Fuse the features.  [default: on]")
@click.option("--soft-weight", type=float, help="Of the soft loss.  [default: 0.1]")
@click.option("--rank-weight", type=float, help="fast, best: of the ranking loss.  [default: 0.5]")
@click.option(
    "--source-scales/--no-source-scales",
    default=None,
    help="fast, best: fit a scale and an offset per source.  [default: on]",
)
@json_option
def command(manifest: Path, as_json: bool, **options: Any) -> None:
    """Train a scorer on a manifest.

    Missing features are computed. A run that was stopped resumes when it is started again.

    \b
    Example:
      amda train manifest.parquet --out model --folds 5 --group-by photographer
    """
    from amda_model.card import ModelCard

    folder = amda.train(manifest, **options)
    card = ModelCard.read(folder)
    if as_json:
        print_json({"model": str(folder)} | card.model_dump(mode="json"))
        return
    checked = {
        label: value
        for epoch in card.history
        if epoch.kept
        for label, value in epoch.valid_srocc.items()
    }
    columns: dict[str, Mapping[str, float | None]] = {
        "valid SROCC": checked,
        f"{card.interval_coverage:.0%} within": card.intervals,
    }
    if folds := card.cross_validation:
        columns[f"SROCC over {folds.folds} folds"] = folds.srocc
        columns["within source"] = folds.within_source_srocc
    print_table(
        ["label", *columns],
        ([label, *(column.get(label) for column in columns.values())] for label in card.labels),
    )
    ratings = " Its ratings are synthetic." if card.synthetic else ""
    rows = " and ".join(counted(card.rows[split], f"{split} row") for split in ("train", "valid"))
    click.echo(f"Wrote {folder}, from {rows}.{ratings}")
