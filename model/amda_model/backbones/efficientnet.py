"""EfficientNet-B0 (Tan and Le 2019, arXiv:1905.11946), with the weights that timm publishes."""

from collections.abc import Iterator

from amda_core.files import StrPath
from amda_model.backbones import B0
from amda_model.backbones.normalize import Normalize
from amda_model.backbones.weights import read_weights, weights_file
from amda_model.framework import ms, nn, ops

STEM_CHANNELS = 32
LAST_CHANNELS = 1280
# Each stage's blocks, expansion, kernel, stride and channels.
STAGES = (
    (1, 1, 3, 1, 16),
    (2, 6, 3, 2, 24),
    (2, 6, 5, 2, 40),
    (3, 6, 3, 2, 80),
    (3, 6, 5, 1, 112),
    (4, 6, 5, 2, 192),
    (1, 6, 3, 1, 320),
)

NamedParameters = Iterator[tuple[str, ms.Parameter]]


def silu(x: ms.Tensor) -> ms.Tensor:
    return x * ops.sigmoid(x)


class ConvNorm(nn.Cell):
    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(
            inputs, outputs, kernel, stride, pad_mode="pad", padding=kernel // 2, group=groups
        )
        # MindSpore's momentum is the share of the old statistics: PyTorch would call this 0.1.
        self.norm = nn.BatchNorm2d(outputs, eps=1e-5, momentum=0.9)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        return self.norm(self.conv(x))

    def published(self, conv: str, norm: str) -> NamedParameters:
        yield f"{conv}.weight", self.conv.weight
        yield f"{norm}.weight", self.norm.gamma
        yield f"{norm}.bias", self.norm.beta
        yield f"{norm}.running_mean", self.norm.moving_mean
        yield f"{norm}.running_var", self.norm.moving_variance


class Block(nn.Cell):
    """Expand, filter each channel, squeeze and excite, project."""

    def __init__(self, inputs: int, outputs: int, expansion: int, kernel: int, stride: int) -> None:
        super().__init__()
        inner = inputs * expansion
        self.expand = ConvNorm(inputs, inner) if expansion > 1 else None
        self.depthwise = ConvNorm(inner, inner, kernel, stride, groups=inner)
        self.squeeze = nn.Conv2d(inner, inputs // 4, 1, pad_mode="valid", has_bias=True)
        self.excite = nn.Conv2d(inputs // 4, inner, 1, pad_mode="valid", has_bias=True)
        self.project = ConvNorm(inner, outputs)
        self.residual = stride == 1 and inputs == outputs

    def construct(self, x: ms.Tensor) -> tuple[ms.Tensor, ms.Tensor]:
        """Give the block's map, and the average of its depthwise map."""
        inner = x if self.expand is None else silu(self.expand(x))
        inner = silu(self.depthwise(inner))
        average = ops.mean(inner, (2, 3), keep_dims=True)
        gate = ops.sigmoid(self.excite(silu(self.squeeze(average))))
        maps = self.project(inner * gate)
        return maps + x if self.residual else maps, average

    def published(self, at: str) -> NamedParameters:
        if self.expand is None:
            yield from self.depthwise.published(f"{at}.conv_dw", f"{at}.bn1")
            yield from self.project.published(f"{at}.conv_pw", f"{at}.bn2")
        else:
            yield from self.expand.published(f"{at}.conv_pw", f"{at}.bn1")
            yield from self.depthwise.published(f"{at}.conv_dw", f"{at}.bn2")
            yield from self.project.published(f"{at}.conv_pwl", f"{at}.bn3")
        for name, conv in (("reduce", self.squeeze), ("expand", self.excite)):
            yield f"{at}.se.conv_{name}.weight", conv.weight
            yield f"{at}.se.conv_{name}.bias", conv.bias


class Stage(nn.Cell):
    def __init__(
        self, inputs: int, blocks: int, expansion: int, kernel: int, stride: int, outputs: int
    ) -> None:
        super().__init__()
        self.blocks = nn.CellList(
            [Block(inputs, outputs, expansion, kernel, stride)]
            + [Block(outputs, outputs, expansion, kernel, 1) for _ in range(blocks - 1)]
        )

    def construct(self, x: ms.Tensor) -> tuple[ms.Tensor, ms.Tensor]:
        average = None
        for block in self.blocks:
            x, average = block(x)
        return x, average


class EfficientNetB0(nn.Cell):
    """From 8-bit pixels (batch, height, width, RGB) to the last map, of 1,280 channels."""

    def __init__(self) -> None:
        super().__init__()
        self.normalize = Normalize(B0)
        self.stem = ConvNorm(3, STEM_CHANNELS, 3, 2)
        inputs = [STEM_CHANNELS, *(stage[-1] for stage in STAGES)]
        self.stages = nn.CellList(
            [Stage(channels, *stage) for channels, stage in zip(inputs, STAGES, strict=False)]
        )
        self.head = ConvNorm(inputs[-1], LAST_CHANNELS)

    @classmethod
    def pretrained(cls, folder: StrPath | None = None) -> "EfficientNetB0":
        """With ImageNet weights from the hub or a folder: in evaluation mode, and trainable."""
        network = cls()
        parameters = dict(network.published())
        shapes = {name: parameter.shape for name, parameter in parameters.items()}
        unused = ("classifier.", "num_batches_tracked")
        for name, values in read_weights(weights_file(B0, folder), shapes, unused=unused).items():
            parameters[name].set_data(ms.Tensor(values))
        return network.set_train(False)

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        maps, _ = self.run_stages(pixels)
        return self.last_map(maps[-1])

    def run_stages(self, pixels: ms.Tensor) -> tuple[list[ms.Tensor], list[ms.Tensor]]:
        """Give each stage's map, and the average of each stage's last depthwise map."""
        x = silu(self.stem(self.normalize(pixels)))
        maps, averages = [], []
        for stage in self.stages:
            x, average = stage(x)
            maps.append(x)
            averages.append(average)
        return maps, averages

    def last_map(self, last_stage: ms.Tensor) -> ms.Tensor:
        return silu(self.head(last_stage))

    def published(self) -> NamedParameters:
        """Every parameter, under its name in timm's file."""
        yield from self.stem.published("conv_stem", "bn1")
        for stage_number, stage in enumerate(self.stages):
            for block_number, block in enumerate(stage.blocks):
                yield from block.published(f"blocks.{stage_number}.{block_number}")
        yield from self.head.published("conv_head", "bn2")


class AllDepths(nn.Cell):
    """The averages of all seven stages and of the last map, joined into one vector."""

    def __init__(self, network: EfficientNetB0) -> None:
        super().__init__()
        self.network = network
        self.width = B0.width

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        maps, averages = self.network.run_stages(pixels)
        averages.append(ops.mean(self.network.last_map(maps[-1]), (2, 3), keep_dims=True))
        return ops.reshape(ops.concat(averages, 1), (-1, self.width))
