"""A graph that is ready to run, here or in whichever process it is sent to."""

from functools import lru_cache
from typing import Any

import numpy as np
import onnxruntime as ort

from amda_core.errors import AmdaError
from amda_model.devices import CPU, choose_runtime, open_session
from amda_model.graphs import Graph

EACH_WORKERS_GPU = "each worker's GPU"  # a runtime that is chosen on arrival


class Network:
    def __init__(self, graph: Graph, runtime: str = CPU, threads: int = 1) -> None:
        self.graph, self.runtime, self.threads = graph, runtime, threads
        self._session: ort.InferenceSession | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_session": None}

    def open(self) -> ort.InferenceSession:
        """Load the graph, if that is not done yet. From then on its file is not needed."""
        self._session = self._session or _shared_session(self.graph, self.runtime, self.threads)
        return self._session

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        session = self.open()
        try:
            return session.run(None, inputs)[0]
        except Exception as error:  # ONNX Runtime's errors have no narrower common class.
            advice = "Train again." if self.runtime == CPU else "Try `--device cpu`."
            raise AmdaError(
                f"{self.graph.path} failed on {self.runtime} ({error}). {advice}"
            ) from error


@lru_cache(maxsize=4)
def _shared_session(graph: Graph, runtime: str, threads: int) -> ort.InferenceSession:
    """A worker gets a new copy of the network with every batch, and loads it only once."""
    if not graph.path.is_file() or Graph.at(graph.path) != graph:
        raise AmdaError(
            f"{graph.path} has gone or changed since the run began. On a cluster, every worker "
            "must see it at that path."
        )
    if runtime == EACH_WORKERS_GPU:
        runtime = choose_runtime(graph.path, "gpu")
    try:
        return open_session(graph.path, runtime, threads=threads)
    except Exception as error:
        raise AmdaError(
            f"{graph.path} is damaged ({error}). Copy the model folder again, or train again."
        ) from error
