from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import PATH, backbone_weights_option, jobs_option, json_option
from amda.cli.metric_tables import print_run
from amda.cli.report_options import figures_option, images_option


@click.command()
@click.argument("recipe", type=PATH)
@click.option("--out", "-o", type=PATH, required=True, metavar="DIR", help="The folder to fill.")
@click.option("--preset", type=click.Choice(["fast", "best", "paper"]), help="As in `amda train`.")
@click.option("--epochs", type=int, help="As in `amda train`.")
@click.option("--seed", type=int, help="As in `amda train`.")
@click.option("--folds", type=int, metavar="K", help="Cross-validate as well.")
@click.option("--group-by", metavar="COLUMN", help="Keep rows with equal values in one fold.")
@click.option("--device", type=click.Choice(["auto", "cpu", "gpu"]), help="As in `amda train`.")
@backbone_weights_option
@click.option("--labels-only", is_flag=True, help="Read no images; train on stored features.")
@images_option
@figures_option
@jobs_option
@json_option
def command(recipe: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Build, measure, train, evaluate and report, in one go.

    Leaves manifest.parquet, model/, metrics.json and report.html in DIR. A rerun redoes only what
    changed. Options given here override the recipe's [train] section.

    \b
    Example:
      amda run recipe.toml --out results
    """
    print_run(amda.run(recipe, out=out, **options), out, as_json=as_json)
