from typing import Any

import click

import amda
from amda.cli.bulk import inputs_argument, out_option, print_written, runner_options
from amda.cli.common import backbone_weights_option, device_option


@click.command()
@click.argument("model")
@inputs_argument
@out_option
@click.option(
    "--groups",
    default="",
    help="Feature groups to add from the same decode: light,color,composition,quality.",
)
@click.option(
    "--scale",
    metavar="SOURCE",
    help="Score on the scale of this training source.  [default: the mean of them all]",
)
@device_option
@backbone_weights_option
@runner_options
def command(model: str, inputs: tuple[str, ...], out: str, **options: Any) -> None:
    """Score photos from 0 to 1 with a trained model.

    MODEL is a model folder, or `zero-shot`, which needs no ratings. INPUT is a manifest, whose
    columns are kept, or any number of photos, folders, globs and zip or tar archives. Scores are
    cached, so a run that was stopped carries on where it was.

    \b
    Examples:
      amda score demo/model photos --out scores.csv
      amda score zero-shot 'shards/*.tar' --out scores/ --groups quality
    """
    print_written(amda.score(model, inputs, out=out, **options), out)
