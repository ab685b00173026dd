"""Options and output that several commands share."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

PATH = click.Path(path_type=Path)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    help="Photos to work on at once.  [default: the CPUs this process may use]",
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "gpu"]),
    default="auto",
    show_default=True,
    help="auto takes a GPU where one works; gpu fails without one.",
)
backbone_weights_option = click.option(
    "--backbone-weights",
    type=PATH,
    metavar="FOLDER",
    help="A folder with the backbone's model.safetensors, in place of the Hugging Face hub.",
)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False, default=str))


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    title: str = "",
    *,
    text_columns: int = 1,
) -> None:
    """Print a table on stdout: floats to four places, None as a dash."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(header):
        table.add_column(
            name, justify="left" if position < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(_cell, row))
    # Names come from users' files, so nothing in them is read as markup.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
