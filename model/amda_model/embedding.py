"""A backbone's vectors, as a measurement that the runner takes and caches."""

import tempfile
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import onnxruntime as ort

from amda_core.files import StrPath
from amda_core.progress import log
from amda_model.backbones import SIDE, find_backbone
from amda_model.devices import CPU, choose_runtime, open_session
from amda_model.graphs import Graph, backbone_graph
from feature_extractors.measurement import Measurement
from feature_extractors.photo import Photo

if TYPE_CHECKING:
    import pandas as pd

# What `backbone_pixels` does, for model.json. The graph itself scales and standardises.
PREPROCESSING = {
    "version": 1,
    "side": SIDE,
    "resize": "whole photo, by area",
    "pixels": "uint8 RGB",
}
GPU_BATCH = 32  # On the CPU, one photo at a time stays in the core's cache and is fastest.


def backbone_pixels(photo: Photo) -> np.ndarray:
    """The input of every backbone, in training and in scoring."""
    return photo.resized(SIDE, SIDE)


class Embedding(Measurement):
    """The column `vector`, from any graph that takes `pixels` and gives `vectors`."""

    def __init__(self, graph: Graph, device: str = "auto", *, threads: int = 1) -> None:
        self.graph = graph
        self.runtime = choose_runtime(graph.path, device)
        self.threads = threads
        self.name = f"embedding-{graph.digest}"
        self.version = f"{PREPROCESSING['version']}-{graph.digest}"
        self.columns = {"vector": "vector"}
        self.batch_size = 1 if self.runtime == CPU else GPU_BATCH
        self.finishes_centrally = self.runtime != CPU  # One process feeds the GPU for all workers.
        log.info(f"The backbone runs on {self.runtime} (ONNX Runtime).")

    def measure(self, photo: Photo) -> np.ndarray:
        return backbone_pixels(photo)

    def finish(self, measured: Sequence[np.ndarray]) -> Sequence[Mapping[str, Any]]:
        return [{"vector": vector} for vector in self.vectors(measured)]

    def vectors(self, pixels: Sequence[np.ndarray]) -> np.ndarray:
        session = _session(self.graph, self.runtime, self.threads)
        size = self.batch_size
        batches = (np.stack(pixels[start : start + size]) for start in range(0, len(pixels), size))
        return np.concatenate([session.run(None, {"pixels": batch})[0] for batch in batches])


def embed(
    paths: Sequence[StrPath],
    backbone: str | Graph,
    *,
    jobs: int | None = None,
    device: str = "auto",
    also: Sequence[Measurement] = (),
) -> tuple[np.ndarray, "pd.Series"]:
    """Give a memory-mapped row of float32 per photo, and each photo's error or null.

    A photo with an error has a row of zeros. `also` are measured from the same decode, and cached.
    """
    # Not at the top: every worker imports this module.
    import pandas as pd

    from feature_extractors.runner import measure_in_chunks

    graph = backbone_graph(find_backbone(backbone)) if isinstance(backbone, str) else backbone
    measurements = [Embedding(graph, device), *also]
    vectors = np.zeros((len(paths), 0), np.float32)  # The first photo read tells the width.
    errors: list[str | None] = []
    for chunk in measure_in_chunks(paths, measurements, jobs=jobs, task="Embedding"):
        good = np.flatnonzero(chunk["error"].isna())
        if len(good):
            block = np.stack(chunk["vector"].to_numpy()[good])
            if not vectors.size:
                vectors = _mapped_zeros(len(paths), block.shape[1])
            vectors[len(errors) + good] = block
        errors.extend(chunk["error"])
    return vectors, pd.Series(errors, dtype="string")


def _mapped_zeros(rows: int, width: int) -> np.ndarray:
    with tempfile.TemporaryFile() as file:  # The mapping outlives the file, and frees its space.
        return np.memmap(file, np.float32, "w+", shape=(rows, width))


@lru_cache(maxsize=4)
def _session(graph: Graph, runtime: str, threads: int) -> ort.InferenceSession:
    return open_session(graph.path, runtime, threads=threads)
