from pathlib import Path

import click

from amda.api.init import RECIPES, init
from amda.cli.common import PATH


@click.command("init")
@click.argument("recipe", type=click.Choice(RECIPES, case_sensitive=False))
@click.option("--out", "-o", type=PATH, help="The file to write.  [default: RECIPE.toml]")
def command(recipe: str, out: Path | None) -> None:
    """Write a commented recipe to edit.

    \b
    amd-a    the published dataset, rebuilt from the raw downloads
    mixture  a new mixture of whichever public datasets you have
    own      a table of your own ratings

    \b
    Example:
      amda init own --out recipe.toml
    """
    click.echo(init(recipe, out=out))
