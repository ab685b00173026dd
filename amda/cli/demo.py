from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import PATH, backbone_weights_option, device_option, jobs_option, json_option
from amda.cli.metric_tables import print_run


@click.command()
@click.option("--out", "-o", type=PATH, default="demo", show_default=True, metavar="DIR")
@backbone_weights_option
@device_option
@jobs_option
@json_option
def command(out: Path, as_json: bool, **options: Any) -> None:
    """Try everything on drawn scenes with synthetic ratings.

    Writes 406 scenes in the layouts of EVA, AADB, PCCD and SPAQ, and a recipe, then does
    `amda run`. The first use downloads the backbone's weights (21 MB).

    \b
    Example:
      amda demo --out demo
    """
    print_run(amda.demo(out, **options), out, as_json=as_json)
