"""`amda stats`."""

from pathlib import Path
from typing import Any

import click

import amda
from amda.cli.common import PATH, jobs_option, json_option, print_json, print_table
from amda.cli.report_options import figures_option, html_option, images_option


def _parse_thresholds(
    context: click.Context, option: click.Parameter, settings: tuple[str, ...]
) -> dict[str, float]:
    thresholds = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        try:
            thresholds[name.strip()] = float(value)
        except ValueError:
            raise click.BadParameter(f"{setting!r} is not like blurry=0.3.") from None
    return thresholds


@click.command()
@click.argument("manifest", type=PATH)
@json_option
@html_option
@images_option
@figures_option
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="FLAG=VALUE",
    callback=_parse_thresholds,
    help="Change a quality flag's threshold; no photo is read again. May be repeated.",
)
@click.option(
    "--lists",
    type=PATH,
    metavar="FOLDER",
    help="Write the ids of flagged, unreadable and copied photos, for a recipe's exclude.",
)
@click.option(
    "--gallery",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most rows in the report's gallery.  [default: 2000, or 20000 without photos]",
)
@jobs_option
def command(manifest: Path, as_json: bool, **options: Any) -> None:
    """Describe and audit a manifest.

    Gives the ratings by source and split, copies, missing files, quality flags, and how much of
    each label the source alone explains.

    \b
    Example:
      amda stats demo/manifest.parquet --html dataset.html
    """
    summary = amda.stats(manifest, **options)
    if as_json:
        print_json(summary)
        return

    from amda.reports.summary_tables import all_tables

    for table in all_tables(summary):
        print_table(table.header, table.rows, table.title, text_columns=table.text_columns)
    # Last, where they are still in sight when the tables have scrolled by.
    for finding in summary["findings"]:
        click.echo(("Warning: " if finding["warning"] else "") + finding["text"])
