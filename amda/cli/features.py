from typing import Any

import click

import amda
from amda.cli.bulk import inputs_argument, out_option, print_written, runner_options


@click.command()
@inputs_argument
@out_option
@click.option(
    "--groups",
    default="light,color,composition,quality",
    show_default=True,
    help="The feature groups to measure.",
)
@runner_options
def command(inputs: tuple[str, ...], out: str, **options: Any) -> None:
    """Measure light, colour, composition and quality.

    INPUT is a manifest, whose columns are kept, or any number of photos, folders, globs and zip
    or tar archives. A photo that cannot be used gets a row with the reason in `error`. Results
    are cached, so a run that was stopped carries on where it was.

    \b
    Examples:
      amda features photos --out features.parquet
      amda features 's3://bucket/shards/*.tar' --out features/ --part 1/8
    """
    print_written(amda.features(inputs, out=out, **options), out)
