"""EfficientNet-B0 in plain PyTorch, as a rival. Its weights are random: only its cost matters.

Run as a script, it prints the seconds that forward passes over COUNT photos take, channels-last,
at its best batch size. Start-up, decoding and resizing are left out, in the rival's favour.

    python benchmarks/torch_b0.py COUNT
"""

import sys
import time

import torch
from torch import nn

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
BATCH_SIZES = (2, 4, 8, 16)
TRIAL_PHOTOS = 32


def conv_norm(
    inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return [conv, nn.BatchNorm2d(outputs)]


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, expansion: int, kernel: int, stride: int) -> None:
        super().__init__()
        inner = inputs * expansion
        expand = [*conv_norm(inputs, inner), nn.SiLU(inplace=True)] if expansion > 1 else []
        depthwise = conv_norm(inner, inner, kernel, stride, inner)
        self.filter = nn.Sequential(*expand, *depthwise, nn.SiLU(inplace=True))
        squeeze, excite = nn.Conv2d(inner, inputs // 4, 1), nn.Conv2d(inputs // 4, inner, 1)
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), squeeze, nn.SiLU(), excite, nn.Sigmoid())
        self.project = nn.Sequential(*conv_norm(inner, outputs))
        self.residual = stride == 1 and inputs == outputs

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        inner = self.filter(x)
        maps = self.project(inner * self.gate(inner))
        return maps + x if self.residual else maps


def b0() -> nn.Module:
    """From images to the last map, of 1,280 channels."""
    layers, inputs = [*conv_norm(3, 32, 3, 2), nn.SiLU(inplace=True)], 32
    for blocks, expansion, kernel, stride, outputs in STAGES:
        for number in range(blocks):
            layers.append(Block(inputs, outputs, expansion, kernel, 1 if number else stride))
            inputs = outputs
    return nn.Sequential(*layers, *conv_norm(inputs, 1280), nn.SiLU(inplace=True))


@torch.inference_mode()
def forward_seconds(network: nn.Module, photos: int, batch_size: int) -> float:
    images = torch.randn(batch_size, 3, 224, 224).to(memory_format=torch.channels_last)
    network(images)
    started = time.perf_counter()
    for _ in range(photos // batch_size):
        network(images).mean((2, 3))
    return time.perf_counter() - started


if __name__ == "__main__":
    torch.set_flush_denormal(True)  # Random weights shrink the maps, and tiny floats are slow.
    network = b0().eval().to(memory_format=torch.channels_last)
    best = min(BATCH_SIZES, key=lambda size: forward_seconds(network, TRIAL_PHOTOS, size))
    print(forward_seconds(network, int(sys.argv[1]), best))
