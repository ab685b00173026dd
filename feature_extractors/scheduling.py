"""Where joblib runs things: on this machine, or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, cpu_count, parallel_config

from amda_core.errors import AmdaError

SECONDS_TO_CONNECT = 10


@dataclass(frozen=True)
class Scheduler:
    workers: int
    client: Any = None  # Dask's

    @property
    def may_work_in_process(self) -> bool:
        return self.client is None

    def run(self, calls: Sequence[Any]) -> Iterator[Any]:
        """Make `joblib.delayed` calls, and give their results as they come."""
        if self.client is None:
            # Twice as many threads as workers, so that a worker's next batch is always waiting.
            settings = {"backend": "threading", "n_jobs": max(1, min(2 * self.workers, len(calls)))}
        else:
            settings = {"backend": "dask", "n_jobs": -1, "client": self.client}
        with parallel_config(**settings):
            parallel = Parallel(batch_size=1, return_as="generator_unordered")
        return parallel(calls)


@contextmanager
def scheduling(jobs: int | None, address: str | None) -> Iterator[Scheduler]:
    if jobs is not None and jobs < 1:
        raise AmdaError(f"`jobs` must be 1 or more, not {jobs}. Leave it out to use every CPU.")
    if address is None:
        yield Scheduler(jobs or cpu_count())  # joblib counts affinity and container quotas
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise AmdaError("--scheduler needs Dask. Install amda with its extra `cluster`.") from error
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AmdaError(
            f"No Dask scheduler answers at {address}. `dask scheduler` starts one."
        ) from error
    with client:
        yield Scheduler(max(1, sum(client.nthreads().values())), client)
