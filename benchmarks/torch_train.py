"""Fine-tuning EfficientNet-B0 on ten classes in plain PyTorch, as a rival.

Prints the seconds per photo, in PyTorch's default layout and then channels-last. Start-up,
decoding and validation are left out, in the rival's favour.
"""

import statistics
import time

import torch
from torch import nn

from torch_b0 import b0

BATCH_SIZE = 32
STEPS = 4


def seconds_per_photo(layout: torch.memory_format) -> float:
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(), nn.Linear(1280, 10)
    network = nn.Sequential(b0(), *head).to(memory_format=layout)
    optimizer = torch.optim.Adam(network.parameters(), 1e-4, (0.98, 0.999), weight_decay=1e-4)
    images = torch.randn(BATCH_SIZE, 3, 224, 224).to(memory_format=layout)
    classes = torch.randint(10, (BATCH_SIZE,))
    seconds = []
    for _ in range(1 + STEPS):
        started = time.perf_counter()
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(images), classes).backward()
        optimizer.step()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:]) / BATCH_SIZE


if __name__ == "__main__":
    torch.set_flush_denormal(True)
    print(*map(seconds_per_photo, (torch.contiguous_format, torch.channels_last)))
