"""Worker processes, each of which can crash or be stopped without harm to the others.

joblib shares out the batches, among threads or a Dask cluster, and whoever gets one hands it to a
process here. joblib's own process pool would not do: it fails as a whole when one process dies,
cannot stop one that hangs, and cannot be started from a Dask worker.

Pickles pass over the private pipes to these processes only; none is ever read from a file.
"""

import atexit
import faulthandler
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, cast

import cv2

from amda_core.errors import AmdaError
from feature_extractors.runner.cache import Cache
from feature_extractors.runner.job import CRASHED, TIMED_OUT, Item, Job
from feature_extractors.runner.work import measure_batch

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
# Without these glibc gives each photo's memory back to the system, and every page faults anew.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**27), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
CLOCK_SLACK = 0.5  # seconds by which a photo may overrun its time limit
START = f"from {__name__} import serve; serve()"


class WorkerLostError(Exception):
    """The process ended in the middle of a batch. The message suits a row's `error`."""


class Worker:
    def __init__(self) -> None:
        environment = KEEP_FREED_MEMORY | os.environ | dict.fromkeys(THREAD_LIMITS, "1")
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=0,  # Ctrl-C is for the parent to handle.
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        self._has_greeted = False

    def measure(self, job: Job, items: list[Item], cache: Cache) -> list[Item]:
        started = time.monotonic()
        try:
            if not self._has_greeted:
                self._has_greeted = pickle.load(self._replies)
            _send((job, items, cache), self._requests)
            reply = pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise self._explain_end(job, time.monotonic() - started) from error
        except KeyboardInterrupt:
            self.stop()  # or the next caller would get this batch's reply
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _explain_end(self, job: Job, seconds: float) -> Exception:
        self.stop()
        status = self.process.returncode
        if not self._has_greeted and status > 0:
            return AmdaError("A worker process could not start. `amda doctor` may say why.")
        if seconds >= job.timeout:
            return WorkerLostError(f"{TIMED_OUT} after {job.timeout:g} s; --timeout allows more")
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return WorkerLostError(f"{CRASHED} on this file ({cause})")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._requests.close()
        self._replies.close()


class Pool:
    """Workers start when first needed, and stay warm for later calls until the program ends."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        with self._lock:
            worker = self._idle.pop() if self._idle else Worker()
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.discard(worker)
                if worker.process.poll() is None:
                    self._idle.append(worker)

    def close(self) -> None:
        with self._lock:
            for worker in self._busy:
                worker.process.kill()
            while self._idle:
                self._idle.pop().stop()


POOL = Pool()
atexit.register(POOL.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=POOL.__init__)  # type: ignore[misc]


def serve() -> None:
    """The worker's side: answer requests until the parent goes, however it goes."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, sys.stdout.fileno())  # A library that prints must not garble the replies.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows it comes all the same.
    cv2.setNumThreads(1)
    with suppress(EOFError, BrokenPipeError):
        _send(True, replies)
        while True:
            _send(_answer(nowhere), replies)
    os._exit(0)


def _answer(nowhere: int) -> list[Item] | Exception:
    job, items, cache = pickle.load(sys.stdin.buffer)
    ends_at = -math.inf

    def restart_clock() -> None:
        nonlocal ends_at
        # This watchdog is a thread in C, so it ends the process even if a decoder holds the GIL.
        # Starting it costs as much as a small photo, so it is given slack to serve several.
        if time.monotonic() + job.timeout > ends_at:
            ends_at = time.monotonic() + job.timeout + CLOCK_SLACK
            faulthandler.dump_traceback_later(job.timeout + CLOCK_SLACK, exit=True, file=nowhere)

    try:
        return measure_batch(job, items, cache, restart_clock)
    except AmdaError as error:
        return error
    except Exception:
        return RuntimeError(f"A worker failed:\n{traceback.format_exc()}")
    finally:
        faulthandler.cancel_dump_traceback_later()


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
