"""What each preset's training hands back."""

from dataclasses import dataclass, field

import numpy as np

from amda_model.card import Epoch
from amda_model.framework import nn
from amda_model.graphs import Graph
from amda_model.training.layers import forward

SCORING_BATCH = 256


@dataclass(frozen=True)
class Trained:
    heads: nn.Cell  # from `features` in natural units, and `vectors` if any, to `scores`
    vectors: np.ndarray | None  # of all the photos that were prepared
    graph: Graph | None  # what made them
    history: list[Epoch]
    errors: np.ndarray  # per example and label, where its rating was held out; NaN elsewhere
    learnt: np.ndarray  # marks the examples whose ratings reached the weights
    # label -> source -> scale and offset, where those were fitted
    source_scales: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)
    backbone: nn.Cell | None = None  # where its weights are the model's own

    def inputs(self, positions: np.ndarray, features: np.ndarray) -> dict[str, np.ndarray]:
        """What the heads take for the prepared photos at these positions."""
        vectors = {} if self.vectors is None else {"vectors": np.asarray(self.vectors[positions])}
        return {"features": features} | vectors

    def scores(self, positions: np.ndarray, features: np.ndarray) -> np.ndarray:
        return forward(
            self.heads,
            lambda rows: list(self.inputs(positions[rows], features[rows]).values()),
            np.arange(len(positions)),
            SCORING_BATCH,
        )
