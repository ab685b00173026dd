"""The network of the presets `fast` and `best`, from a frozen backbone's vectors to scores."""

import numpy as np

from amda_model.framework import ms, nn, ops
from amda_model.training import losses
from amda_model.training.closed_form import ClosedForm, Path
from amda_model.training.layers import (
    OVERALL,
    TEN,
    Branch,
    Branches,
    Standardize,
    clip,
    constant,
    dense,
    fused_columns,
    random_weights,
)
from amda_model.training.settings import Settings


class Multitask(nn.Cell):
    """The part that gradients train: the blend of the paths, and the branches that correct it."""

    def __init__(self, start: ClosedForm, generator: np.random.Generator) -> None:
        super().__init__()
        examples, width = start.examples, start.components.shape[1]

        def summary() -> nn.Dense:
            return dense(random_weights(width, TEN, generator))

        def branch(label: str) -> Branch:
            return Branch(summary(), fused_columns(label, examples), np.zeros((TEN, 1)), 0.0)

        self.gain = width**0.5  # to a variance of 1 per component, on average
        self.blend = dense(start.blend, start.blend_bias)
        self.branches = Branches(examples.labels, branch)
        self.classes = summary() if OVERALL in examples.labels else None

    def construct(
        self, components: ms.Tensor, features: ms.Tensor, estimates: ms.Tensor
    ) -> ms.Tensor:
        return self.with_units(components, features, estimates)[0]

    def with_units(
        self, components: ms.Tensor, features: ms.Tensor, estimates: ms.Tensor
    ) -> tuple[ms.Tensor, ms.Tensor | None]:
        corrections, overall_units = self.branches(components * self.gain, features)
        return self.blend(estimates) + corrections, overall_units


class Objective(nn.Cell):
    def __init__(self, network: Multitask, settings: Settings) -> None:
        super().__init__(auto_prefix=False)
        self.network = network
        self.overall = network.branches.overall or 0
        self.rank_weight, self.soft_weight = settings.rank_weight, settings.soft_weight

    def construct(
        self,
        components: ms.Tensor,
        features: ms.Tensor,
        estimates: ms.Tensor,
        targets: ms.Tensor,
        weights: ms.Tensor,
        same_source: ms.Tensor,
        one_hot: ms.Tensor,
    ) -> ms.Tensor:
        predicted, overall_units = self.network.with_units(components, features, estimates)
        loss = losses.squared_error(predicted, targets, weights)
        loss += self.rank_weight * losses.ranking_loss(predicted, targets, weights, same_source)
        if self.network.classes is not None:
            logits = self.network.classes(components * self.network.gain)
            overall_weights = weights[:, self.overall : self.overall + 1]
            loss += losses.class_loss(logits, one_hot, overall_weights)
            loss += self.soft_weight * losses.soft_loss(overall_units, logits, overall_weights)
        return loss


class FrozenHeads(nn.Cell):
    """The whole of it, as it is exported. The paths keep the weights that ridge gave them."""

    def __init__(self, start: ClosedForm, generator: np.random.Generator) -> None:
        super().__init__()
        self.standard_features = Standardize(start.feature_scaling)
        self.standard_vectors = Standardize(start.scaling)
        self.components = dense(start.projection)
        self.landmarks = dense(start.landmarks.T, -(start.landmarks**2).sum(1) / 2)
        self.linear, self.radial = _path_layer(start.linear), _path_layer(start.radial)
        self.multitask = Multitask(start, generator)
        self.means, self.spreads = constant(start.means), constant(start.spreads)

    def construct(self, features: ms.Tensor, vectors: ms.Tensor | None = None) -> ms.Tensor:
        vectors = self.standard_vectors(features if vectors is None else vectors)
        features = self.standard_features(features)
        components = self.components(vectors)
        lengths = ops.ReduceSum(keep_dims=True)(components * components, 1)
        nearness = ops.exp(self.landmarks(components) - lengths * 0.5)
        linear = self.linear(ops.concat((vectors, features), 1))
        radial = self.radial(ops.concat((nearness, features), 1))
        standard = self.multitask(components, features, ops.concat((linear, radial), 1))
        return clip(standard * self.spreads + self.means, 0.0, 1.0)


def _path_layer(path: Path) -> nn.Dense:
    return dense(np.vstack([path.weights, path.feature_weights]), path.bias)
