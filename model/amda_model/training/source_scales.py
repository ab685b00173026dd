"""Telling how a source rates from what it contains: rating = offset + scale * score.

A model fitted within sources has never seen their differences. How far apart it puts two sources
is therefore real, and what remains of the gap between their mean ratings is an offset.
"""

import numpy as np

LEAST_ROWS = 10  # a smaller source is taken as it stands
LEAST_RELIABILITY = 0.4
SCALE_LIMIT = 4.0


def fit_scales(
    ratings: np.ndarray, judged: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give each source's scale and offset, such that scores are on the sources' mean scale.

    `judged` are held-out predictions of a model fitted within sources, without their intercepts.
    `sources` are numbered from 0.
    """
    sizes = np.bincount(sources)
    shares = np.where(sizes >= LEAST_ROWS, sizes, 0)
    scales, offsets = np.ones(len(sizes)), np.zeros(len(sizes))
    if np.count_nonzero(shares) < 2:
        return scales, offsets

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(sources, values) / sizes

    def centred(values: np.ndarray) -> np.ndarray:
        return values - np.average(values, weights=shares)

    rated_apart = ratings - means(ratings)[sources]
    judged_apart = judged - means(judged)[sources]
    rated_spread = np.sqrt(means(rated_apart**2)) + 1e-6
    judged_spread = np.sqrt(means(judged_apart**2)) + 1e-6
    agreement = means(rated_apart * judged_apart) / rated_spread / judged_spread
    correlation = max(np.average(agreement, weights=shares), 0)
    unexplained = 1 - correlation**2

    # A model that explains little cannot tell a wide scale from a varied source.
    doubt = unexplained / sizes + (0.3 * unexplained**2) ** 2
    stretch = np.exp(_beyond_doubt(centred(np.log(rated_spread / judged_spread)), doubt))
    stretch = stretch.clip(1 / SCALE_LIMIT, SCALE_LIMIT)
    stretch /= np.average(stretch, weights=shares)

    # An imperfect model sees only its share of a real gap, as it does between photos.
    spread = np.average(rated_spread, weights=shares)
    slope = correlation * spread / np.average(judged_spread, weights=shares)
    seen_gaps = slope * centred(means(judged))
    reliability = max(correlation**2, LEAST_RELIABILITY)
    real_gaps = seen_gaps / reliability
    doubt = (real_gaps - seen_gaps) ** 2 + spread**2 * unexplained / reliability / sizes
    shifts = centred(_beyond_doubt(centred(means(ratings)) - real_gaps, doubt))

    large = shares > 0
    scales[large] = stretch[large]
    offsets[large] = (means(ratings) - stretch * (means(ratings) - shifts))[large]
    return scales, offsets


def _beyond_doubt(estimates: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Keep an estimate that is far outside its error, and drop one within it (James-Stein)."""
    return estimates * np.maximum(1 - variances / (estimates**2 + 1e-12), 0)
