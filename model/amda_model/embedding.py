"""A backbone's vectors, as a measurement that the runner takes and caches."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from amda_core.files import StrPath
from amda_core.progress import log
from amda_model.backbones import SIDE, find_backbone
from amda_model.devices import CPU, check_device, choose_runtime
from amda_model.graphs import Graph, backbone_graph
from amda_model.network import EACH_WORKERS_GPU, Network
from amda_model.vector_file import on_disk
from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement

if TYPE_CHECKING:
    import pandas as pd

# What `backbone_pixels` does, for model.json. The graph itself scales and standardises.
PREPROCESSING = {
    "version": 1,
    "side": SIDE,
    "resize": "whole photo, antialiased",
    "pixels": "uint8 RGB",
}
GPU_BATCH = 32  # On the CPU, one photo at a time stays in the core's cache and is fastest.


def backbone_pixels(photo: Photo) -> np.ndarray:
    """The input of every backbone, in training and in scoring."""
    return photo.resized(SIDE, SIDE)


class Embedding(Measurement):
    """The column `vector`, from any graph that takes `pixels` and gives `vectors`.

    With `remote`, it will run on a cluster, whose devices cannot be seen from here.
    """

    def __init__(
        self, graph: Graph, device: str = "auto", *, threads: int = 1, remote: bool = False
    ) -> None:
        if remote:
            check_device(device)
            runtime = EACH_WORKERS_GPU if device == "gpu" else CPU
        else:
            runtime = choose_runtime(graph.path, device)
        _announce(runtime)
        self.network = Network(graph, runtime, threads)
        self.name = f"embedding-{graph.digest}"
        self.version = f"{PREPROCESSING['version']}-{graph.digest}"
        self.columns = {"vector": "vector"}
        # One process feeds the GPU with batches while all the workers decode.
        self.finishes_centrally = runtime != CPU
        self.batch_size = GPU_BATCH if self.finishes_centrally else 1

    def measure(self, photo: Photo) -> np.ndarray:
        return backbone_pixels(photo)

    def finish(self, measured: Sequence[np.ndarray]) -> Sequence[Mapping[str, Any]]:
        return [{"vector": vector} for vector in self.network(pixels=np.stack(measured))]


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

    from feature_extractors.runner.measuring import measure_in_chunks

    graph = backbone_graph(find_backbone(backbone)) if isinstance(backbone, str) else backbone
    measurements = [Embedding(graph, device), *also]
    errors: list[str | None] = []

    def vectors() -> Iterator[tuple[int, np.ndarray]]:
        for chunk in measure_in_chunks(paths, measurements, jobs=jobs, task="Embedding"):
            errors.extend(chunk["error"])
            yield from chunk["vector"].dropna().items()

    return on_disk(vectors(), len(paths)), pd.Series(errors, dtype="string")


@cache
def _announce(runtime: str) -> None:
    log.info(f"The backbone runs on {runtime} (ONNX Runtime).")
