"""The arguments and options of the commands that are bulk jobs over photos."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from amda.cli.common import jobs_option
from amda_core.progress import counted

if TYPE_CHECKING:
    import pandas as pd

Command = Callable[..., Any]

# Plain strings, since a Path would fold the two slashes of a URL.
inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
out_option = click.option(
    "--out",
    "-o",
    required=True,
    metavar="PATH",
    help="A .parquet or .csv file, or a folder for one Parquet file per shard. May be a URL.",
)
RUNNER_OPTIONS = (
    jobs_option,
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
    ),
    click.option("--part", metavar="I/N", help="Do the I-th of N equal shares of the input."),
    click.option(
        "--max-pixels",
        type=click.IntRange(min=1),
        default=250_000_000,
        show_default=True,
        help="Refuse larger images, from their header.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        default=60,
        show_default=True,
        metavar="SECONDS",
        help="Give up on a photo after this long.",
    ),
)


def runner_options(command: Command) -> Command:
    """Add jobs, scheduler, part, max_pixels and timeout."""
    for option in reversed(RUNNER_OPTIONS):
        command = option(command)
    return command


def print_written(table: "pd.DataFrame", out: str) -> None:
    """Say what a bulk job wrote, given the table that it returned."""
    if "was_finished" in table:
        click.echo(f"{out}: {counted(table['rows'].sum(), 'row')} in {counted(len(table), 'file')}")
    else:
        click.echo(f"{out}: {counted(len(table), 'row')}")
