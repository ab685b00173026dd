"""Technical quality: raw measures, which `amda stats` turns into flags."""

import math

import cv2
import numpy as np

from feature_extractors.images.photo import Photo
from feature_extractors.images.scaling import size_within
from feature_extractors.measurement import Measurement

# Sharpness and borders are judged at about the size at which a photo is viewed on a page.
VIEW_PIXELS = 384 * 384
TONE_SAMPLES = 256 * 256  # a larger photo's tones are counted on a regular grid of its pixels
BLACK, WHITE = 4, 251  # luma at which a pixel counts as clipped
REBLUR = 7  # pixels of the view
NOISE_BLOCK = 16  # pixels of the photo itself
NOISE_STRIPS = 12
FLAT = 8  # levels by which a border may vary, as JPEG makes it do


class Quality(Measurement):
    name = "quality"
    version = "1"
    columns = dict.fromkeys(
        (
            "quality_sharpness",
            "quality_noise",
            "quality_brightness",
            "quality_contrast",
            "quality_clipped_shadows",
            "quality_clipped_highlights",
            "quality_colorfulness",
            "quality_entropy",
            "quality_flat_border",
        ),
        "float64",
    )

    def measure(self, photo: Photo) -> dict[str, float]:
        view = photo.resized_luma(*size_within(photo, VIEW_PIXELS))
        # Picked, not averaged: averaging would dull small highlights and narrow the histogram.
        samples = cv2.resize(
            photo.pixels, size_within(photo, TONE_SAMPLES), interpolation=cv2.INTER_NEAREST_EXACT
        )
        return {
            "quality_sharpness": sharpness(view),
            "quality_noise": noise(photo.pixels),
            **tones(_luma(samples)),
            "quality_colorfulness": colorfulness(samples),
            "quality_flat_border": flat_border(view),
        }


def sharpness(luma: np.ndarray) -> float:
    """0-1: the share of the steepest slopes that blurring takes away (after Crete et al. 2007).

    Fourth powers let a sharp subject outweigh a soft background. The softer of the two directions
    counts, which catches a shaken camera.
    """
    slopes = [
        (_steepness(rows, 1), _steepness(rows, REBLUR)) for rows in (luma, cv2.transpose(luma))
    ]
    # A direction in which next to nothing changes says nothing about focus.
    least = max(before for before, _ in slopes) / 10
    # Slopes of about one level are rounding, which would make a smooth sky look sharp.
    shares = (
        (1 - after / before) * (1 - math.exp(-(before**2) / 2))
        for before, after in slopes
        if before > least
    )
    return max(0.0, min(shares, default=0.0))


def noise(pixels: np.ndarray) -> float:
    """The deviation of the luma's noise in levels, from the smoothest blocks (Immerkaer 1996)."""
    rows, columns = (side // NOISE_BLOCK for side in pixels.shape[:2])
    if not rows or not columns:
        return 0.0
    strips = pixels[: rows * NOISE_BLOCK].reshape(rows, NOISE_BLOCK, -1, 3)
    strips = strips[:: math.ceil(rows / NOISE_STRIPS), :, : columns * NOISE_BLOCK]
    luma = _luma(strips.reshape(-1, columns * NOISE_BLOCK, 3))
    blocks = (columns, len(strips))
    curve = np.array([1, -2, 1], np.float32)
    residual = np.abs(cv2.sepFilter2D(luma, cv2.CV_32F, curve, curve))
    # A strip's first and last rows border on another strip.
    residual = residual.reshape(len(strips), NOISE_BLOCK, -1)[:, 1:-1].reshape(-1, luma.shape[1])
    mean_residual = cv2.resize(residual, blocks, interpolation=cv2.INTER_AREA)
    level = cv2.resize(luma, blocks, interpolation=cv2.INTER_AREA)
    unclipped = np.sort(mean_residual[(level > BLACK) & (level < WHITE)])
    if not len(unclipped):
        return 0.0
    return float(unclipped[len(unclipped) // 8]) * math.sqrt(math.pi / 2) / 6


def tones(luma: np.ndarray) -> dict[str, float]:
    shares = cv2.calcHist([luma], [0], None, [256], [0, 256]).ravel().astype(float) / luma.size
    darkest, lightest = np.searchsorted(shares.cumsum(), (0.01, 0.99))
    used = shares[shares > 0]
    return {
        "quality_brightness": float(shares @ np.arange(256)),
        "quality_contrast": float(lightest - darkest) / 255,
        "quality_clipped_shadows": float(shares[: BLACK + 1].sum()),
        "quality_clipped_highlights": float(shares[WHITE:].sum()),
        "quality_entropy": float(used @ np.log2(1 / used)),
    }


def colorfulness(pixels: np.ndarray) -> float:
    """Hasler and Suesstrunk's (2003) measure, in levels: 0 for grey."""
    red, green, blue = cv2.split(pixels)
    red_green = cv2.subtract(red, green, dtype=cv2.CV_16S)
    yellow_blue = cv2.add(red, green, dtype=cv2.CV_16S) - 2 * blue.astype(np.int16)
    (rg_mean, rg_std), (yb_mean, yb_std) = cv2.meanStdDev(red_green), cv2.meanStdDev(yellow_blue)
    spread = math.hypot(rg_std.item(), yb_std.item() / 2)
    return spread + 0.3 * math.hypot(rg_mean.item(), yb_mean.item() / 2)


def flat_border(luma: np.ndarray) -> float:
    """The share of the frame that bars of one colour take up on opposite sides."""
    height, width = luma.shape
    return 1 - (1 - _bars(luma) / height) * (1 - _bars(luma.T) / width)


def _bars(luma: np.ndarray) -> int:
    """The rows in a bar at the top and its twin at the bottom."""
    colour = int(luma[0, 0])
    if np.ptp(luma[[0, -1]]) > FLAT:
        return 0
    differs = np.abs(luma.astype(np.int16) - colour) > FLAT
    rows, columns = np.flatnonzero(differs.any(axis=1)), np.flatnonzero(differs.any(axis=0))
    if len(rows) < 8:
        return 0
    picture = differs[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    # Padding ends in a straight edge. A plain backdrop round an object does not.
    straight = max(picture[:4].any(axis=0).mean(), picture[-4:].any(axis=0).mean()) > 0.6
    return len(luma) - len(picture) if straight else 0


def _luma(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _steepness(luma: np.ndarray, span: int) -> float:
    """The fourth norm of the slopes down the rows, after a box blur over `span` of them."""
    padded = cv2.copyMakeBorder(luma, span // 2 + 1, span // 2, 0, 0, cv2.BORDER_REPLICATE)
    rises = cv2.absdiff(padded[span:], padded[:-span])  # All the terms between them cancel.
    squares = cv2.multiply(rises, rises, dtype=cv2.CV_32F)
    return (cv2.norm(squares, cv2.NORM_L2SQR) / luma.size) ** 0.25 / span


QUALITY = Quality()
