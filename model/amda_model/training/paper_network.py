"""The paper's network (Jin et al. 2022, section 4).

A branch is ECA, ReLU, average pooling, dropout, a dense layer and batch norm. ECA's gate is
positive and constant over the map, so ReLU and pooling commute with it. A branch therefore needs
only a vector: the pooled map, for the gate, followed by the pooled ReLU of the map.
"""

import numpy as np

from amda_model.backbones.efficientnet import LAST_CHANNELS, EfficientNetB0
from amda_model.card import NO_BACKBONE
from amda_model.framework import ms, nn, ops
from amda_model.training import losses
from amda_model.training.examples import Examples
from amda_model.training.layers import (
    TEN,
    Branch,
    Branches,
    Standardize,
    dense,
    fused_columns,
    random_weights,
    tensor,
)
from amda_model.training.scaling import Scaling
from amda_model.training.stage import random_for

# Batch norm undoes the scale of the layer before it, so small weights only learn sooner. With the
# usual ones, a small dataset's learning rate has fallen away before they have moved.
FIRST_SCALE = 0.2


class Pooled(nn.Cell):
    """From pixels to the vector that the branches read."""

    def __init__(self, network: EfficientNetB0) -> None:
        super().__init__()
        self.network = network
        self.width = 2 * LAST_CHANNELS

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        maps = self.network(pixels)
        both = ops.mean(maps, (2, 3), True), ops.mean(ops.relu(maps), (2, 3), True)
        return ops.reshape(ops.concat(both, 1), (-1, self.width))


class Eca(nn.Cell):
    """Efficient channel attention (Wang et al. 2020): each channel is gated by its neighbours."""

    def __init__(self, kernel: int, generator: np.random.Generator) -> None:
        super().__init__()
        self.channels = LAST_CHANNELS
        self.conv = None
        if kernel:
            weights = tensor(random_weights(kernel, 1, generator).reshape(1, 1, 1, kernel))
            padding = (0, 0, kernel // 2, kernel // 2)
            self.conv = nn.Conv2d(1, 1, (1, kernel), 1, "pad", padding, weight_init=weights)

    def construct(self, vectors: ms.Tensor) -> ms.Tensor:
        active = vectors[:, self.channels :]
        if self.conv is None:
            return active
        row = ops.reshape(vectors[:, : self.channels], (-1, 1, 1, self.channels))
        return active * ops.sigmoid(ops.reshape(self.conv(row), (-1, self.channels)))


class UnitNorm(nn.Cell):
    """Batch norm of the ten units. `nn.BatchNorm1d` would export for one size of batch only."""

    def __init__(self) -> None:
        super().__init__()
        # MindSpore's momentum is the share of the old statistics: PyTorch would call this 0.1.
        self.norm = nn.BatchNorm2d(TEN, momentum=0.9)

    def construct(self, units: ms.Tensor) -> ms.Tensor:
        return ops.reshape(self.norm(ops.reshape(units, (-1, TEN, 1, 1))), (-1, TEN))


def summary(examples: Examples, generator: np.random.Generator) -> nn.Cell:
    """A branch as far as its ten units. Without a backbone it reads the features instead."""
    settings = examples.settings
    if settings.backbone == NO_BACKBONE:
        attention, width = [], len(examples.feature_columns)
    else:
        attention, width = [Eca(settings.eca_kernel, generator)], LAST_CHANNELS
    reduce = dense(FIRST_SCALE * random_weights(width, TEN, generator))
    return nn.SequentialCell([*attention, reduce, UnitNorm()])


def paper_branch(label: str, examples: Examples) -> Branch:
    """Its start depends on the seed and the label alone, so that ablations differ in one thing."""
    generator = random_for(examples.settings.seed, f"weights of {label}")
    units = summary(examples, generator)
    mean = np.nanmean(examples.ratings[:, examples.labels.index(label)]).clip(0.01, 0.99)
    readout = random_weights(TEN, 1, generator)
    # Start at the mean rating, which a bias would need thousands of steps to reach at 1e-4.
    # The mean of a standard normal unit after ReLU is 1 / sqrt(2 pi).
    bias = np.log(mean / (1 - mean)) - readout.sum() / np.sqrt(2 * np.pi)
    return Branch(units, fused_columns(label, examples), readout, bias)


class PaperHeads(nn.Cell):
    def __init__(self, examples: Examples, classes: nn.Cell | None) -> None:
        super().__init__()
        self.standard_features = Standardize(Scaling.of(examples.features))
        self.branches = Branches(examples.labels, lambda label: paper_branch(label, examples))
        self.classes = classes

    def construct(self, features: ms.Tensor, vectors: ms.Tensor | None = None) -> ms.Tensor:
        features = self.standard_features(features)
        return ops.sigmoid(self.branches(features if vectors is None else vectors, features)[0])


class Classifier(nn.Cell):
    """The ten classes' logits, from pixels if it has the backbone and else from vectors."""

    def __init__(self, backbone: Pooled | None, classes: nn.Cell) -> None:
        super().__init__()
        self.backbone, self.classes = backbone, classes

    def construct(self, inputs: ms.Tensor, dropout: ms.Tensor) -> ms.Tensor:
        vectors = inputs if self.backbone is None else self.backbone(inputs)
        return self.classes(vectors * dropout)


class ClassObjective(nn.Cell):
    def __init__(self, classifier: Classifier) -> None:
        super().__init__(auto_prefix=False)
        self.classifier = classifier

    def construct(
        self, inputs: ms.Tensor, dropout: ms.Tensor, one_hot: ms.Tensor, weights: ms.Tensor
    ) -> ms.Tensor:
        return losses.class_loss(self.classifier(inputs, dropout), one_hot, weights)


class Regressor(nn.Cell):
    def __init__(self, branch: Branch) -> None:
        super().__init__(auto_prefix=False)
        self.branch = branch

    def construct(self, vectors: ms.Tensor, context: ms.Tensor) -> ms.Tensor:
        return ops.sigmoid(self.branch(vectors, context)[0])


class RegressionObjective(nn.Cell):
    """The paper's equation 2. `teacher` holds the class branch's logits."""

    def __init__(self, branch: Branch, soft_weight: float) -> None:
        super().__init__(auto_prefix=False)
        self.branch, self.soft_weight = branch, soft_weight

    def construct(
        self,
        vectors: ms.Tensor,
        context: ms.Tensor,
        ratings: ms.Tensor,
        weights: ms.Tensor,
        teacher: ms.Tensor | None = None,
    ) -> ms.Tensor:
        value, ten = self.branch(vectors, context)
        loss = losses.squared_error(ops.sigmoid(value), ratings, weights)
        if teacher is not None:
            loss += self.soft_weight * losses.soft_loss(ten, teacher, weights)
        return loss
