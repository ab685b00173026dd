"""The `amda` program. Each command is the function `command` in the module of its name."""

import logging
import sys
from importlib import import_module
from typing import Any

import click

from amda_core.errors import AmdaError
from amda_core.progress import log

# In the order of the work, which is how --help lists them.
COMMANDS = (
    "demo",
    "init",
    "run",
    "build",
    "features",
    "stats",
    "export",
    "train",
    "evaluate",
    "ablate",
    "score",
    "crop",
    "explain",
    "doctor",
)
INTERRUPTED = 130


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"amda.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly on these.
        except (AmdaError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted. Run the same command again to carry on.", err=True)
            ctx.exit(INTERRUPTED)


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up on every call: a progress bar swaps the stream to keep notes above itself.
        print(prefix + record.getMessage(), file=sys.stderr)


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="amda")
@click.option("--quiet", "-q", is_flag=True, help="Print no progress, only warnings and results.")
def main(quiet: bool) -> None:
    """Build image-aesthetics datasets, compute their features and train scorers on them.

    \b
    Example:
      amda demo --out demo
    """
    log.handlers = [NoteHandler()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)
