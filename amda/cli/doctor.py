import click

import amda
from amda.cli.common import json_option, print_json

COLOURS = {"ok": "green", "absent": "yellow", "broken": "red"}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Check versions, devices and cached weights.

    Says how to mend what is missing or broken. It downloads nothing.

    \b
    Example:
      amda doctor
    """
    report = amda.doctor()
    if as_json:
        print_json(report)
        return
    width = max(len(check["name"]) for check in report["checks"])
    for check in report["checks"]:
        status = click.style(f"{check['status']:6}", fg=COLOURS[check["status"]])
        click.echo(f"{status}  {check['name']:{width}}  {check['detail']}")
        if check["remedy"]:
            indent = " " * (width + 10)
            click.echo(click.wrap_text(check["remedy"], 110, indent, indent))
    click.echo("\nGPU paths, as far as amda's own tests go:")
    for path, state in report["gpu_paths_run"].items():
        click.echo(f"  {path}: {state}")
    click.echo("\nNothing is broken." if report["ok"] else "\nSomething is broken: see above.")
