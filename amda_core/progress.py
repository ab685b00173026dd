"""Notes and progress. Both go to stderr, and both follow the level of the logger `amda`."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger("amda")

SECONDS_BETWEEN_LINES = 10

Advance = Callable[[int], None]


@contextmanager
def progress(task: str, total: int | None) -> Iterator[Advance]:
    """Give a function to call with the number of steps just done.

    A terminal shows a bar; a log file gets a line now and then.
    """
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield _line_logger(task, total)
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task_id = bar.add_task(task, total=total)
        yield lambda steps: bar.advance(task_id, steps)


def _line_logger(task: str, total: int | None) -> Advance:
    started = last_line = time.monotonic()
    done = first_steps = 0

    def advance(steps: int) -> None:
        nonlocal done, first_steps, started, last_line
        done += steps
        now = time.monotonic()
        if not first_steps:  # They come from the cache or wait for a compiler, so set no pace.
            first_steps, started, last_line = done, now, now
        if now - last_line < SECONDS_BETWEEN_LINES or done == first_steps:
            return
        last_line = now
        if total is None:
            log.info(f"{task}: {done:,}")
        else:
            left = timedelta(seconds=round((now - started) / (done - first_steps) * (total - done)))
            log.info(f"{task}: {done:,} of {total:,}, {left} left")

    return advance


def counted(number: int, noun: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
