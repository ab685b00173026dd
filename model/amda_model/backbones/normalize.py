"""The first layer of every backbone, so that its graph carries its own preprocessing."""

import numpy as np

from amda_model.backbones import Backbone
from amda_model.framework import ms, nn, ops


class Normalize(nn.Cell):
    """From 8-bit pixels (batch, height, width, RGB) to standardised (batch, RGB, height, width)."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        mean, std = np.array([backbone.mean, backbone.std], np.float32).reshape(2, 1, 3, 1, 1)
        self.scale = ms.Tensor(1 / (255 * std))
        self.shift = ms.Tensor(-mean / std)

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        images = ops.transpose(ops.cast(pixels, ms.float32), (0, 3, 1, 2))
        return images * self.scale + self.shift
