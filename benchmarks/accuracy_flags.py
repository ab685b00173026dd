"""How often each quality flag is raised on real photos, as they are and once spoilt."""

from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd

from amda_builder.flags import FLAGS, flag_excess
from benchmarks.harness import DATA
from feature_extractors.images.loader import load
from feature_extractors.measures.quality import QUALITY


def _padded_to_square(pixels: np.ndarray) -> np.ndarray:
    down, across = ((max(pixels.shape) - side) // 2 for side in pixels.shape[:2])
    return np.pad(pixels, ((down, down), (across, across), (0, 0)), constant_values=255)


def _blank(pixels: np.ndarray) -> np.ndarray:
    noisy = np.random.default_rng(0).normal(pixels.mean(axis=(0, 1)), 2, pixels.shape)
    return noisy.clip(0, 255).astype(np.uint8)


SPOILERS: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "blurry": (
        "Gaussian blur of 0.5% of the long side",
        lambda pixels: cv2.GaussianBlur(pixels, (0, 0), max(pixels.shape) / 200),
    ),
    "dark": ("levels divided by 5", lambda pixels: pixels // 5),
    "blown_out": ("levels times 3", lambda pixels: cv2.convertScaleAbs(pixels, alpha=3)),
    "nearly_blank": ("its mean colour, with noise", _blank),
    "grey": ("made grey", lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)),
    "flat_border": ("padded to a square in white", _padded_to_square),
}


def quality(pixels: np.ndarray) -> dict[str, float]:
    """Measured after a trip through JPEG, as a spoilt photo would be met."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 90))[1]
    return QUALITY.measure(load(jpeg.tobytes()))


def share_flagged(measured: list[dict[str, float]]) -> pd.Series:
    return (flag_excess(pd.DataFrame(measured), FLAGS) > 0).mean()


def main() -> None:
    photos = [load(file) for file in sorted((DATA / "ecssd" / "images").iterdir())]
    untouched = share_flagged([QUALITY.measure(photo) for photo in photos])
    print(f"{len(photos)} photos\n\n| Flag | Untouched | Spoilt | How |\n|---|--:|--:|---|")
    for name, (how, spoil) in SPOILERS.items():
        spoilt = share_flagged([quality(spoil(photo.pixels)) for photo in photos])
        print(f"| `{name}` | {untouched[name]:.1%} | {spoilt[name]:.1%} | {how} |")


if __name__ == "__main__":
    main()
