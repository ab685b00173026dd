"""Where joblib runs things: on this machine, or on a Dask cluster."""

import threading
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

from joblib import Parallel, cpu_count, parallel_config

from amda_core.errors import AmdaError

SECONDS_TO_CONNECT = 10


class Scheduler:
    def __init__(self, workers: int, client: Any = None) -> None:
        self.workers = workers
        self.client = client  # Dask's, or None on one machine
        self.slots = threading.Semaphore(workers)
        self._is_closed = False

    def run(self, calls: Iterable[Any], *, threads: int, in_order: bool = False) -> Iterator[Any]:
        """Make `joblib.delayed` calls and give their results. A cluster has its own `threads`."""
        if not threads:
            return
        if self.client:
            settings = {"backend": "dask", "n_jobs": -1, "client": self.client}
        else:
            settings = {"backend": "threading", "n_jobs": threads}
        with parallel_config(**settings):
            order = "generator" if in_order else "generator_unordered"
            results = Parallel(batch_size=1, return_as=order)(calls)
        try:
            for result in results:
                yield result
                if self._is_closed:  # Threads outlive an interrupted call, as in a notebook.
                    raise AmdaError("The run was interrupted.")
        except (CancelledError, TimeoutError) as error:
            raise AmdaError(
                f"The Dask cluster has no workers, or is gone ({error}). `dask worker ADDRESS` "
                "starts one, and the same command then carries on."
            ) from error
        finally:
            with warnings.catch_warnings(action="ignore"):  # about the calls that were not made
                results.close()

    def close(self) -> None:
        self._is_closed = True
        if self.client:
            self.client.close()


@contextmanager
def scheduling(jobs: int | None, address: str | None) -> Iterator[Scheduler]:
    if jobs is not None and jobs < 1:
        raise AmdaError(f"`jobs` must be 1 or more, not {jobs}. Leave it out to use every CPU.")
    # joblib's count heeds the process's affinity and a container's quota.
    with closing(_cluster(address) if address else Scheduler(jobs or cpu_count())) as scheduler:
        yield scheduler


def _cluster(address: str) -> Scheduler:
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
    return Scheduler(max(1, sum(client.nthreads().values())), client)
