"""Run benchmarks and print their table. A benchmark is a module here named `time_<name>`."""

import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

import click

import benchmarks
from benchmarks.harness import Row

NAMES = [
    module.name.removeprefix("time_")
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if module.name.startswith("time_")
]
HEADER = "| Job | Seconds | Against | Its seconds | Speed ratio | Target | Note |"


def markdown(row: Row) -> str:
    against = ratio = target = ""
    if row.rival_seconds is not None:
        speed = row.rival_seconds / row.seconds
        against, ratio = f"{row.rival_seconds:.2f}", f"{speed:.2f}x"
        if row.target is not None:
            target = f"{row.target:.2f}x" + ("" if speed >= row.target else ", **missed**")
    cells = (row.job, f"{row.seconds:.2f}", row.rival, against, ratio, target, row.note)
    return f"| {' | '.join(cells)} |"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    """Run these benchmarks, or all of them."""
    for name in names or NAMES:
        module = import_module(f"benchmarks.time_{name}")
        click.echo(f"\n### {name}\n\n{HEADER}\n|---|--:|---|--:|--:|--:|---|")
        with tempfile.TemporaryDirectory() as scratch:
            for row in module.measure(Path(scratch)):
                click.echo(markdown(row))


if __name__ == "__main__":
    main()
