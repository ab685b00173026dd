"""The cells that the presets' networks share: the paper's branches, and plain layers."""

from collections.abc import Callable, Sequence

import numpy as np

from amda_model.framework import ms, nn, ops
from amda_model.training.examples import CLASSES, Examples
from amda_model.training.scaling import LIMIT, Scaling

OVERALL = "overall"
TEN = CLASSES  # Every branch sums a photo up in as many units, so that the classes can guide one.


def tensor(values: np.ndarray | float) -> ms.Tensor:
    return ms.Tensor(np.ascontiguousarray(values, dtype=np.float32))


def constant(values: np.ndarray) -> ms.Parameter:
    return ms.Parameter(tensor(values), requires_grad=False)


def dense(weights: np.ndarray, bias: np.ndarray | float = 0.0) -> nn.Dense:
    """The layer that gives x @ weights + bias."""
    inputs, outputs = weights.shape
    return nn.Dense(inputs, outputs, tensor(weights.T), tensor(np.broadcast_to(bias, outputs)))


def random_weights(inputs: int, outputs: int, generator: np.random.Generator) -> np.ndarray:
    return generator.uniform(-1, 1, (inputs, outputs)) / inputs**0.5


class Standardize(nn.Cell):
    def __init__(self, scaling: Scaling) -> None:
        super().__init__()
        self.mean, self.factor = constant(scaling.mean), constant(scaling.factor)

    def construct(self, values: ms.Tensor) -> ms.Tensor:
        return clip((values - self.mean) * self.factor, -LIMIT, LIMIT)


def clip(values: ms.Tensor, low: float, high: float) -> ms.Tensor:
    return ops.minimum(ops.maximum(values, low), high)


class Branch(nn.Cell):
    """Ten units from the backbone, joined with the columns `fused` of a context, give one value."""

    def __init__(self, summary: nn.Cell, fused: slice, readout: np.ndarray, bias: float) -> None:
        super().__init__()
        self.summary = summary
        self.start, self.stop = fused.start, fused.stop
        # What is fused starts without a say, so that it adds no noise for training to undo.
        self.output = dense(np.vstack([readout, np.zeros((self.stop - self.start, 1))]), bias)

    def construct(self, inputs: ms.Tensor, context: ms.Tensor) -> tuple[ms.Tensor, ms.Tensor]:
        ten = self.summary(inputs)
        joined = ops.relu(ten)
        if self.stop > self.start:
            joined = ops.concat((joined, context[:, self.start : self.stop]), 1)
        return self.output(joined), ten


def fused_columns(label: str, examples: Examples) -> slice:
    """`overall` is fused with the other branches' units, and any other label with its features."""
    if label == OVERALL:
        return slice(0, TEN * (len(examples.labels) - 1))
    return examples.fused_features(label)


class Branches(nn.Cell):
    """One branch per label. Gives a column per label, and the ten units of `overall`."""

    def __init__(self, labels: Sequence[str], make_branch: Callable[[str], Branch]) -> None:
        super().__init__()
        self.each = nn.CellList([make_branch(label) for label in labels])
        self.overall = labels.index(OVERALL) if OVERALL in labels else None
        self.attributes = tuple(place for place in range(len(labels)) if place != self.overall)

    def construct(
        self, inputs: ms.Tensor, features: ms.Tensor
    ) -> tuple[ms.Tensor, ms.Tensor | None]:
        # Tuples, because a graph that changes a list in place cannot be exported.
        values: tuple[ms.Tensor, ...] = ()
        units: tuple[ms.Tensor, ...] = ()
        for place in self.attributes:
            value, ten = self.each[place](inputs, features)
            values, units = (*values, value), (*units, ops.relu(ten))
        if self.overall is None:
            return ops.concat(values, 1), None
        value, ten = self.each[self.overall](inputs, ops.concat(units, 1) if units else features)
        return ops.concat((*values[: self.overall], value, *values[self.overall :]), 1), ten


def forward(
    cell: nn.Cell, inputs: Callable[[np.ndarray], Sequence[np.ndarray]], rows: np.ndarray, size: int
) -> np.ndarray:
    """The cell's output for these rows, in evaluation mode."""
    cell.set_train(False)
    outputs = []
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        # Padded to one size, because MindSpore compiles the graph anew for every other.
        arrays = (np.resize(array, (size, *array.shape[1:])) for array in inputs(part))
        outputs.append(cell(*map(ms.Tensor, arrays)).asnumpy()[: len(part)].copy())
    return np.concatenate(outputs)


def weights_of(cell: nn.Cell, prefix: str = "") -> dict[str, np.ndarray]:
    """Copies of all parameters and running statistics, by their place in the cell."""
    return {prefix + name: value.asnumpy().copy() for name, value in cell.parameters_and_names()}


def load_weights(cell: nn.Cell, weights: dict[str, np.ndarray], prefix: str = "") -> None:
    for name, parameter in cell.parameters_and_names():
        parameter.set_data(ms.Tensor(weights[prefix + name].reshape(parameter.shape)))
