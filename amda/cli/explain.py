from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import (
    PATH,
    backbone_weights_option,
    device_option,
    json_option,
    print_json,
    print_table,
)


@click.command()
@click.argument("image", type=PATH)
@click.option("--out", "-o", required=True, type=PATH, help="The PNG file to write.")
@click.option("--model", help="A model folder or `zero-shot`: adds scores, and what raised them.")
@device_option
@backbone_weights_option
@json_option
def command(image: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Draw a photo with what was measured on it.

    The picture shows the subject, dominant lines, circle, mirror axis and grid, the palette and
    histograms, and the value of every feature.

    \b
    Example:
      amda explain photo.jpg --out explained.png --model demo/model
    """
    result = amda.explain(image, out=out, **options)
    if as_json:
        print_json(result)
    else:
        print_table(("Measure", "Value"), (result["features"] | result.get("scores", {})).items())
