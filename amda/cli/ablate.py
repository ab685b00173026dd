from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import PATH, json_option, print_json, print_table
from amda.cli.training_options import training_options


@click.command("ablate")
@click.argument("manifest", type=PATH)
@click.option("--out", "-o", type=PATH, required=True, help="The folder for the tables.")
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    help="How often each variant is trained.",
)
@training_options
@json_option
def command(manifest: Path, as_json: bool, **options: Any) -> None:
    """Repeat the paper's Tables 5 to 7 on a manifest.

    The paper's network is trained with and without feature fusion, and with five weights of the
    soft loss. The backbone is fine-tuned once for all of them.

    \b
    Example:
      amda ablate manifest.parquet --out ablation --seeds 5
    """
    from amda_model.training.ablation_tables import HEADER, TITLES, caption, cells

    result = amda.ablate(manifest, **options)
    if as_json:
        print_json(result)
        return
    for name, title in TITLES.items():
        if result[name]:
            print_table(HEADER, map(cells, result[name]), title, text_columns=2)
        else:
            click.echo(f"{title}: left out, as the manifest has no label for it.")
    click.echo(caption(result))
