from pathlib import Path

import click

import amda
from amda.cli.common import PATH, jobs_option
from amda_core.progress import counted


@click.command("build")
@click.argument("recipe", type=PATH, required=False)
@click.option(
    "--source",
    "-s",
    multiple=True,
    metavar="[KIND=]PATH",
    help="An unpacked download; may be repeated. Without KIND, its layout is recognised.",
)
@click.option("--out", "-o", type=PATH, required=True, help="The manifest to write (.parquet).")
@click.option("--labels-only", is_flag=True, help="Read no images.")
@jobs_option
def command(
    recipe: Path | None, source: tuple[str, ...], out: Path, labels_only: bool, jobs: int | None
) -> None:
    """Merge rating datasets into a manifest.

    Labels go to 0-1, copies of a photo are grouped, and no group spans two splits.

    The kinds are eva, aadb, pccd, spaq, amd-a, ava, scut-fbp5500, photonet, dpchallenge, para,
    tad66k, cadb, koniq, folder (unrated photos) and, in a recipe, table (your own ratings).

    \b
    Examples:
      amda build recipe.toml --out manifest.parquet
      amda build --source eva=raw/eva --source aadb=raw/aadb --out manifest.parquet
    """
    rows = amda.build(recipe, source=source, out=out, labels_only=labels_only, jobs=jobs)
    click.echo(f"{counted(len(rows), 'row')} in {out}")
