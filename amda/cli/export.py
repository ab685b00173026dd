from pathlib import Path

import click

import amda
from amda.cli.common import PATH, jobs_option
from amda_builder.export import FORMATS


@click.command()
@click.argument("manifest", type=PATH)
@click.option("--to", required=True, type=click.Choice(FORMATS), help="The format.")
@click.option("--out", "-o", required=True, type=PATH, help="A folder, or for csv a file.")
@jobs_option
def command(manifest: Path, to: str, out: Path, jobs: int | None) -> None:
    """Write a dataset in another tool's format.

    A folder gets a dataset card, README.md, with the sources, their credit and their terms.

    \b
    Example:
      amda export manifest.parquet --to imagefolder --out my-dataset
    """
    click.echo(amda.export(manifest, to=to, out=out, jobs=jobs))
