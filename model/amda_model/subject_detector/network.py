"""The subject detector: a small head on the frozen maps of EfficientNet-B0's stages 4 and 5."""

import cv2
import numpy as np

from amda_model.backbones.efficientnet import STAGES, EfficientNetB0, silu
from amda_model.framework import ms, nn, ops
from feature_extractors.measures.subject import INPUT_SIDE

GRID = INPUT_SIDE // 16  # cells a side in the stages' maps
MAP_SIDE = 2 * GRID
CHANNELS = STAGES[3][-1] + STAGES[4][-1]
WIDTH = 48


class Trunk(nn.Cell):
    """From 8-bit pixels to the two maps, stacked."""

    def __init__(self, network: EfficientNetB0) -> None:
        super().__init__()
        self.normalize, self.stem = network.normalize, network.stem
        self.early = nn.CellList(list(network.stages)[:4])
        self.last = network.stages[4]

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        maps = silu(self.stem(self.normalize(pixels)))
        for stage in self.early:
            maps, _ = stage(maps)
        return ops.concat([maps, self.last(maps)[0]], 1)


class Head(nn.Cell):
    """From the trunk's maps to a logit for each cell of a grid twice as fine."""

    def __init__(self) -> None:
        super().__init__()
        self.standardize = nn.BatchNorm2d(CHANNELS, affine=False)
        self.dropout = nn.Dropout2d(p=0.25)
        self.reduce = nn.Conv2d(CHANNELS, WIDTH, 1, pad_mode="valid", has_bias=True)
        self.context = nn.Conv2d(WIDTH, WIDTH, 1, pad_mode="valid", has_bias=True)
        self.blocks = nn.CellList([_dilated(1), _dilated(2)])
        self.logits = nn.Conv2d(WIDTH, 1, 1, pad_mode="valid", has_bias=True)
        # Bilinear doubling as a matrix, which trains and exports like any product.
        doubling = cv2.resize(np.eye(GRID, dtype=np.float32), (MAP_SIDE, GRID))
        self.doubling = ms.Tensor(np.kron(doubling, doubling))

    def construct(self, maps: ms.Tensor) -> ms.Tensor:
        x = ops.relu(self.reduce(self.dropout(self.standardize(maps))))
        # What stands out depends on what else the photo holds.
        x = x + self.context(ops.mean(x, (2, 3), keep_dims=True))
        for block in self.blocks:
            x = x + block(x)
        logits = ops.matmul(ops.reshape(self.logits(x), (-1, GRID * GRID)), self.doubling)
        return ops.reshape(logits, (-1, MAP_SIDE, MAP_SIDE))


def _dilated(by: int) -> nn.Cell:
    convolution = nn.Conv2d(WIDTH, WIDTH, 3, pad_mode="pad", padding=by, dilation=by)
    return nn.SequentialCell(convolution, nn.BatchNorm2d(WIDTH), nn.ReLU())


class Detector(nn.Cell):
    def __init__(self, trunk: Trunk, head: Head) -> None:
        super().__init__()
        self.trunk, self.head = trunk, head

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        return ops.sigmoid(self.head(self.trunk(pixels)))
