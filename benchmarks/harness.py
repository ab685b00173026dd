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
# A child's peak memory starts at its parent's size, so this small process goes between.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Row:
    """A line of the table. The rival is left out where a job is only timed."""

    job: str
    seconds: float
    rival: str = ""
    rival_seconds: float | None = None
    target: float | None = None  # the least rival_seconds / seconds that we aim for
    note: str = ""


def run(*command: object, cache: Path | None = None) -> bytes:
    """Run a program, with a cold amda cache unless one is given, and give what it printed."""
    with tempfile.TemporaryDirectory() as cold:
        environment = os.environ | {"AMDA_CACHE": str(cache or cold)}
        return subprocess.check_output(list(map(str, command)), env=environment)


def with_memory(job: str, *command: object, cache: Path | None = None) -> Row:
    """Time one run of a program, and note the peak memory of its largest process."""
    seconds, peak = map(float, run(sys.executable, "-c", LAUNCHER, *command, cache=cache).split())
    return Row(job, seconds, note=f"{peak / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB")


def side_by_side(jobs: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Median seconds of each job. They take turns, so a slow spell of the machine hits all."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(times) for name, times in seconds.items()}
