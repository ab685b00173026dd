"""How much say each of a backbone's channels gets in the ridge paths.

Ratings of technical quality live in the shallow, narrow depths, and ratings of content in the
deep, wide ones. So the depths' shares are estimated from the ratings at hand.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy.linalg

from amda_model.backbones import find_backbone
from amda_model.card import NO_BACKBONE
from amda_model.training.examples import Examples
from amda_model.training.ridge import USUAL_PENALTY
from amda_model.training.scaling import Scaling

MOST_ROWS = 2048
STEPS = 5  # Stopping early keeps the shares near the widths, where few ratings cannot tell.
LARGEST_STEP = 3.0


def emphasis(
    examples: Examples, inputs: Callable[[np.ndarray], np.ndarray], scaling: Scaling
) -> np.ndarray:
    """A factor for each standardised column. Their squares sum to 1."""
    if examples.settings.backbone == NO_BACKBONE:
        return np.full_like(scaling.factor, len(scaling.factor) ** -0.5)
    depths = np.array(find_backbone(examples.settings.backbone).depths)
    ends = depths.cumsum()[:-1]
    # Within a depth, a channel that varies more counts more, but by less than it would if left
    # unstandardised. On OASIS that beats both extremes.
    within = [np.sqrt(part / (part.sum() + 1e-12)) for part in np.split(scaling.spread, ends)]

    rows, targets = _ratings_within_sources(examples)
    parts = np.split(scaling(inputs(rows)) * np.concatenate(within), ends, axis=1)
    shares = _likelier_shares([part @ part.T for part in parts], depths / depths.sum(), targets)
    return np.concatenate(within) * np.sqrt(shares, dtype=np.float32).repeat(depths)


def _ratings_within_sources(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """Distinct photos that have the most common label, with the labels that most of them have."""
    rated = np.flatnonzero(examples.rated[:, examples.rated.sum(0).argmax()])
    rated = np.random.default_rng(examples.settings.seed).permutation(rated)
    rows = rated[~examples.rows["group"].iloc[rated].duplicated().to_numpy()][:MOST_ROWS]
    ratings = pd.DataFrame(examples.ratings[rows])
    ratings = ratings.loc[:, ratings.notna().mean() > 0.9]
    ratings -= ratings.groupby(examples.sources[rows]).transform("mean")
    return rows, ratings.fillna(0).to_numpy(np.float32)


def _likelier_shares(
    kernels: list[np.ndarray], shares: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """MacKay's fixed-point steps on the evidence, with the noise as one more kernel."""
    kernels = [*kernels, np.eye(len(targets), dtype=np.float32)]
    variances = np.append(shares, USUAL_PENALTY).astype(np.float32)
    for _ in range(STEPS):
        covariance = sum(map(np.multiply, variances, kernels))
        precision = scipy.linalg.inv(covariance, overwrite_a=True)
        duals = precision @ targets
        duals /= np.sqrt((duals * targets).mean(0) + 1e-12)  # Each label counts alike.
        used = [(duals * (kernel @ duals)).sum(0).mean() for kernel in kernels]
        expected = [np.vdot(precision, kernel) + 1e-12 for kernel in kernels]
        variances *= np.divide(used, expected).clip(1 / LARGEST_STEP, LARGEST_STEP)
    return variances[:-1] / variances[:-1].sum()
