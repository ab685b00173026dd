from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import PATH, device_option, jobs_option, json_option
from amda.cli.metric_tables import print_metrics
from amda.cli.report_options import figures_option, html_option, images_option


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="[MODEL] MANIFEST")
@click.option(
    "--split",
    type=click.Choice(["train", "valid", "test", "all"]),
    default="test",
    show_default=True,
)
@click.option(
    "--predictions", type=PATH, metavar="FILE", help="Judge a table of scores in place of MODEL."
)
@click.option(
    "--scale",
    type=(float, float),
    metavar="LOW HIGH",
    help="The scale of a table of scores, if it is not 0 to 1.",
)
@click.option(
    "--compare",
    type=PATH,
    multiple=True,
    metavar="MODEL",
    help="Another model or table of scores, for a paired comparison. May be repeated.",
)
@click.option("--include-seen", is_flag=True, help="Keep photos that the model was trained on.")
@click.option("--out", type=PATH, metavar="FILE", help="Save each photo's predictions.")
@json_option
@html_option
@images_option
@figures_option
@device_option
@jobs_option
def command(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Judge a model, or any tool's scores, against ratings.

    Photos that the model has seen, and copies of them, are left out and counted.

    \b
    Examples:
      amda evaluate model manifest.parquet --compare zero-shot
      amda evaluate --predictions nima.csv --scale 1 10 manifest.parquet
    """
    *model, manifest = paths
    if len(model) > 1:
        raise click.UsageError("Give one model, and any others with --compare.")
    metrics = amda.evaluate(model[0] if model else None, manifest, **options)
    print_metrics(metrics, as_json=as_json)
