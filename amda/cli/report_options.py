"""The options of the commands that write a report: `stats`, `evaluate` and `run`."""

import click

from amda.cli.common import PATH

html_option = click.option(
    "--html", type=PATH, metavar="FILE", help="Write a report: one HTML file that opens offline."
)
images_option = click.option(
    "--images/--no-images",
    default=True,
    help="--no-images keeps photos out of the report, to share it where they may not go.",
)
figures_option = click.option(
    "--figures",
    type=PATH,
    metavar="FOLDER",
    help="Save the report's figures as SVG and PNG, and its tables as Markdown and LaTeX.",
)
