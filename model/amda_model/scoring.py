"""Scores as one measurement, so that the runner caches them and never the vectors behind them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from amda_model.embedding import Embedding
from amda_model.network import Network
from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement


class Heads(Protocol):
    """What turns a backbone's `vectors` and `features` into a 0-1 score per label."""

    labels: list[str]
    feature_columns: list[str]
    version: str

    def __call__(self, **inputs: np.ndarray) -> np.ndarray: ...


class TrainedHeads:
    def __init__(self, network: Network, labels: list[str], means: Mapping[str, float]) -> None:
        self.network, self.labels = network, labels
        self.feature_columns = list(means)
        self.means = np.array(list(means.values()), np.float32)  # stand in for null features
        self.version = f"{network.graph.digest} {means}"

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        if self.feature_columns:
            features = inputs["features"]
            inputs["features"] = np.where(np.isnan(features), self.means, features)
        return self.network(**inputs)


@dataclass(frozen=True)
class Column:
    """A score or an end of its interval, on the mean scale or on a source's."""

    name: str
    label: int  # its position among the heads' scores
    margin: float = 0.0
    scale: float = 1.0
    offset: float = 0.0

    def of(self, scores: np.ndarray) -> float:
        value = self.offset + self.scale * (float(scores[self.label]) + self.margin)
        return min(max(value, 0.0), 1.0)


class Scores(Measurement):
    name = "scores"

    def __init__(
        self,
        heads: Heads,
        embedding: Embedding | None,
        groups: Sequence[Measurement],
        outputs: Sequence[Column],
    ) -> None:
        self.heads, self.embedding, self.groups, self.outputs = heads, embedding, groups, outputs
        self.columns = {column.name: "float64" for column in outputs}
        parts = [heads.version, embedding and embedding.key, [g.key for g in groups], outputs]
        self.version = hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
        if embedding:
            self.batch_size = embedding.batch_size
            self.finishes_centrally = embedding.finishes_centrally

    def measure(self, photo: Photo) -> dict[str, np.ndarray]:
        row: dict[str, Any] = {}
        for group in self.groups:
            row |= group.finish([group.measure(photo)])[0]
        features = np.array([row[name] for name in self.heads.feature_columns], np.float32)
        pixels = {"pixels": self.embedding.measure(photo)} if self.embedding else {}
        return pixels | ({"features": features} if len(features) else {})

    def finish(self, measured: Sequence[Mapping[str, np.ndarray]]) -> list[dict[str, float]]:
        inputs = {name: np.stack([each[name] for each in measured]) for name in measured[0]}
        if self.embedding:
            inputs["vectors"] = self.embedding.network(pixels=inputs.pop("pixels"))
        return [
            {column.name: column.of(scores) for column in self.outputs}
            for scores in self.heads(**inputs)
        ]
