from typing import Any

import click

import amda
from amda.cli.bulk import inputs_argument, print_written, runner_options
from amda.cli.common import PATH, device_option


@click.command()
@inputs_argument
@click.option("--out", "-o", required=True, metavar="FILE", help="A .parquet or .csv file.")
@click.option(
    "--model", metavar="MODEL", help="A model folder, or zero-shot, to rank the shortlist."
)
@click.option("--label", help="The model's score to rank by.  [default: overall]")
@click.option("--aspect", metavar="W:H", help="The crops' shape, such as 16:9.  [default: any]")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="K",
    help="Different crops to give for each photo.",
)
@click.option("--save", type=PATH, metavar="FOLDER", help="Write the crops at full resolution.")
@click.option("--sheet", type=PATH, metavar="FILE", help="Draw before and after: a .jpg or .png.")
@device_option
@runner_options
def command(inputs: tuple[str, ...], out: str, **options: Any) -> None:
    """Propose the best crops of each photo.

    INPUT is a manifest, or any number of photos, folders, globs and zip or tar archives. Boxes
    are in pixels of the upright photo. A crop keeps the whole subject where its aspect allows.

    \b
    Examples:
      amda crop photos --out crops.csv --aspect 1:1 --save squares
      amda crop photos --out crops.csv --top 3 --model demo/model --sheet sheet.jpg
    """
    print_written(amda.crop(inputs, out=out, **options), out)
