"""The layers of a vision transformer. Tokens are rows: (batch x tokens, width)."""

import math

import numpy as np

from amda_model.framework import ms, nn, ops
from amda_model.onnx_export import Erf

HEAD_WIDTH = 64
MLP_RATIO = 4

Activation = type[nn.Cell]


def blank(*shape: int) -> ms.Parameter:
    """A parameter that loading will fill."""
    return ms.Parameter(ms.Tensor(np.zeros(shape, np.float32)))


def dense(inputs: int, outputs: int) -> nn.Dense:
    return nn.Dense(inputs, outputs, weight_init="zeros", bias_init="zeros")


def for_each_photo(token: ms.Tensor, tokens: ms.Tensor) -> ms.Tensor:
    """Repeat a token over the batch of `tokens`, by broadcasting: export cannot know its size."""
    return ops.mean(tokens, 1, keep_dims=True) * 0.0 + token


# The activations and the norm are spelt out in the forms that ONNX Runtime knows how to fuse.
class Gelu(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.erf = Erf()
        self.root_two = math.sqrt(2)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        return x * (self.erf(x / self.root_two) + 1.0) * 0.5


class GeluByTanh(nn.Cell):
    def __init__(self) -> None:
        super().__init__()
        self.slope = math.sqrt(2 / math.pi)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        return (x * 0.5) * (ops.tanh((x + ops.pow(x, 3.0) * 0.044715) * self.slope) + 1.0)


class LayerNorm(nn.Cell):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = blank(width)
        self.bias = blank(width)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        centred = x - ops.mean(x, 1, keep_dims=True)
        variance = ops.mean(ops.pow(centred, 2.0), 1, keep_dims=True)
        return centred / ops.sqrt(variance + 1e-6) * self.weight + self.bias


class Mlp(nn.Cell):
    def __init__(self, width: int, activation: Activation) -> None:
        super().__init__()
        self.fc1 = dense(width, MLP_RATIO * width)
        self.fc2 = dense(MLP_RATIO * width, width)
        self.activation = activation()

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        return self.fc2(self.activation(self.fc1(x)))


class Attend(nn.Cell):
    """Scaled dot-product attention with several heads, within each photo."""

    def __init__(self, width: int, queries: int, tokens: int) -> None:
        super().__init__()
        self.width = width
        self.query_shape = (-1, queries, width // HEAD_WIDTH, HEAD_WIDTH)
        self.token_shape = (-1, tokens, width // HEAD_WIDTH, HEAD_WIDTH)
        self.scale = HEAD_WIDTH**-0.5
        self.matmul = ops.BatchMatMul()

    def construct(self, query: ms.Tensor, key: ms.Tensor, value: ms.Tensor) -> ms.Tensor:
        query = ops.transpose(ops.reshape(query, self.query_shape), (0, 2, 1, 3))
        key = ops.transpose(ops.reshape(key, self.token_shape), (0, 2, 3, 1))
        value = ops.transpose(ops.reshape(value, self.token_shape), (0, 2, 1, 3))
        mixed = self.matmul(ops.softmax(self.matmul(query, key) * self.scale, 3), value)
        return ops.reshape(ops.transpose(mixed, (0, 2, 1, 3)), (-1, self.width))


class Block(nn.Cell):
    def __init__(self, width: int, tokens: int, activation: Activation, layer_scale: bool) -> None:
        super().__init__()
        self.norm1 = LayerNorm(width)
        self.query = dense(width, width)
        self.key = dense(width, width)
        self.value = dense(width, width)
        self.attend = Attend(width, tokens, tokens)
        self.output = dense(width, width)
        self.norm2 = LayerNorm(width)
        self.mlp = Mlp(width, activation)
        self.scale1 = blank(width) if layer_scale else None
        self.scale2 = blank(width) if layer_scale else None

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        normed = self.norm1(x)
        step = self.output(self.attend(self.query(normed), self.key(normed), self.value(normed)))
        x = x + (step if self.scale1 is None else step * self.scale1)
        step = self.mlp(self.norm2(x))
        return x + (step if self.scale2 is None else step * self.scale2)


class AttentionPool(nn.Cell):
    """One learnt query gathers (batch, tokens, width) into a vector per photo."""

    def __init__(self, width: int, tokens: int, activation: Activation) -> None:
        super().__init__()
        self.width = width
        self.probe = blank(1, 1, width)
        self.query_key_value = dense(width, 3 * width)
        self.attend = Attend(width, 1, tokens)
        self.output = dense(width, width)
        self.layernorm = LayerNorm(width)
        self.mlp = Mlp(width, activation)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        probes = ops.reshape(for_each_photo(self.probe, x), (-1, self.width))
        query, _, _ = ops.split(self.query_key_value(probes), self.width, 1)
        tokens = ops.reshape(x, (-1, self.width))
        _, key, value = ops.split(self.query_key_value(tokens), self.width, 1)
        gathered = self.output(self.attend(query, key, value))
        return gathered + self.mlp(self.layernorm(gathered))
