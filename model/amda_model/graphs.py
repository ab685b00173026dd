"""The backbones' ONNX graphs: each is built once by MindSpore, and kept in the cache."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

from amda_core.errors import AmdaError
from amda_core.files import DRAFT, StrPath, cache_folder
from amda_core.progress import log
from amda_model.backbones import Backbone
from amda_model.backbones.weights import weights_file
from amda_model.remedies import WRITABLE_CACHE

RECIPE = 1  # Raise it whenever the same weights would give another graph.


@dataclass(frozen=True)
class Graph:
    """An ONNX file. Its digest names its results in the cache."""

    path: Path
    digest: str

    @classmethod
    def at(cls, path: StrPath) -> "Graph":
        return cls(Path(path).resolve(), _digest(path))


def backbone_graph(
    backbone: Backbone, *, weights: StrPath | None = None, precision: str | None = None
) -> Graph:
    """The graph that pools this backbone at all depths. `weights` is a folder, if not the hub's."""
    precision = precision or backbone.precision
    if precision not in backbone.precisions:
        offered = " or ".join(backbone.precisions)
        raise AmdaError(f"{backbone.name} runs in {offered}, not in {precision}.")
    origin = backbone.revision if weights is None else _digest(weights_file(backbone, weights))
    stem = f"{backbone.name}-{origin[:12]}-{precision}-{RECIPE}"
    folder = cache_folder() / "graphs"
    # A file's name ends in its digest, so a damaged one is passed over.
    for path in sorted(folder.glob(f"{stem}-*.onnx")):
        graph = Graph.at(path)
        if path.stem.endswith(graph.digest):
            return graph

    from amda_model.backbones.build import build_graph

    file = weights_file(backbone, weights)
    with _scratch_in(folder) as scratch:
        log.info(f"Building the {precision} graph of {backbone.name}, once.")
        draft = Path(scratch, "graph.onnx")
        build_graph(backbone, file, precision, draft)
        digest = _digest(draft)
        return Graph(draft.replace(folder / f"{stem}-{digest}.onnx").resolve(), digest)


def _scratch_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=DRAFT, dir=folder)
    except OSError as error:
        raise AmdaError(
            f"The backbone's graph cannot be stored in {folder} ({error.strerror}). "
            f"{WRITABLE_CACHE}"
        ) from error


def _digest(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
