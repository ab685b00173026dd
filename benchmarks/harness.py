"""What the benchmarks share: their inputs, timing, and the row that each comparison gives."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("AMDA_SHARED", Path(__file__).parents[2] / "shared"))
DATA = SHARED / "data"
PLAIN_FEATURES = SHARED / "bench" / "plain_features.py"
AMDA = (sys.executable, "-m", "amda", "--quiet")
# PyTorch and cleanvision may live in an environment of their own.
RIVALS_PYTHON = os.environ.get("AMDA_RIVALS_PYTHON", sys.executable)


@dataclass(frozen=True)
class Row:
    """A line of the table. The rival is left out where a job is only timed."""

    job: str
    seconds: float
    rival: str = ""
    rival_seconds: float | None = None
    target: float | None = None  # the least rival_seconds / seconds that we aim for
    note: str = ""


def run(*command: object, cache: Path | None = None) -> None:
    """Run a program to its end, with a cold amda cache unless one is given."""
    with tempfile.TemporaryDirectory() as cold:
        environment = os.environ | {"AMDA_CACHE": str(cache or cold)}
        subprocess.run(list(map(str, command)), env=environment, check=True, stdout=subprocess.PIPE)


def side_by_side(jobs: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Median seconds of each job. They take turns, so a slow spell of the machine hits all."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(times) for name, times in seconds.items()}
