"""Where the frozen presets start: two ridge regressions per label, and their best blend.

The linear path reads the whole vector. The radial path reads how near a photo is to some training
photos along the vector's main components. Both also read the label's features.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
import scipy.optimize

from amda_model.training.emphasis import emphasis
from amda_model.training.examples import Examples
from amda_model.training.ridge import Design, Ridge, chunks
from amda_model.training.scaling import Scaling
from amda_model.training.source_scales import fit_scales

COMPONENTS = 128
LANDMARKS = 1536
SAMPLE_ROWS = 4096  # enough to find means, deviations and components
BLEND_PRIOR = 4.0  # the pull toward an even blend of a label's own two paths, in rows


@dataclass(frozen=True)
class Path:
    """Estimates = design @ weights + standard features @ feature_weights + bias, per label."""

    weights: np.ndarray
    feature_weights: np.ndarray
    bias: np.ndarray
    held_out: np.ndarray  # for every example, by a fit that has not seen its rating


class ClosedForm:
    """Fits on construction. Estimates and `targets` are standard scores on the mean scale."""

    def __init__(self, examples: Examples, vectors: np.ndarray | None) -> None:
        self.examples = examples
        self.feature_scaling = Scaling.of(examples.features)
        self.features = self.feature_scaling(examples.features)
        self.source_scales: dict[str, dict[str, tuple[float, float]]] = {}
        self.ratings = examples.ratings.copy()  # moved to the mean scale, label by label
        self.means, self.spreads = np.nanmean(self.ratings, 0), np.nanstd(self.ratings, 0) + 1e-6

        def inputs(rows: np.ndarray) -> np.ndarray:
            return examples.features[rows] if vectors is None else vectors[examples.positions[rows]]

        everything = np.arange(len(examples))
        generator = np.random.default_rng(examples.settings.seed)
        chosen = generator.permutation(everything)[:SAMPLE_ROWS]
        sample = inputs(chosen)
        self.scaling = Scaling.of(sample)
        factors = emphasis(examples, inputs, self.scaling)
        self.projection = factors[:, None] * _main_components(
            self.scaling(sample) * factors, generator
        )
        self.components = np.concatenate(
            [self.scaling(inputs(rows)) @ self.projection for rows in chunks(everything)]
        )
        self.landmarks = self.components[chosen[:LANDMARKS]]

        linear = self._fit(lambda rows: self.scaling(inputs(rows)) * factors, rescale=True)
        self.linear = replace(linear, weights=factors[:, None] * linear.weights)
        whitening = _whitening(self.landmarks)
        radial = self._fit(lambda rows: nearness(self.components[rows], self.landmarks) @ whitening)
        self.radial = replace(radial, weights=whitening @ radial.weights)
        self.estimates = np.hstack([self.linear.held_out, self.radial.held_out])
        self.blend, self.blend_bias = _blend(self.estimates, self.targets, examples.weights)

    @property
    def targets(self) -> np.ndarray:
        return (self.ratings - self.means) / self.spreads

    def _fit(self, design: Design, *, rescale: bool = False) -> Path:
        examples = self.examples
        shape = examples.ratings.shape
        weights = np.zeros((design(np.arange(1)).shape[1], shape[1]), np.float32)
        feature_weights = np.zeros((self.features.shape[1], shape[1]))
        bias, held_out = np.zeros(shape[1]), np.full(shape, np.nan)
        for column, ridge in self._ridges(design):
            rows, fused = ridge.rows, examples.fused_features(examples.labels[column])
            if rescale and examples.settings.source_scales:
                self._move_to_mean_scale(column, ridge)
            one_source = np.zeros(len(rows), int)
            fit = ridge.fit(self.targets[rows, column], self.features[rows, fused], one_source)
            weights[:, column], feature_weights[fused, column] = fit.weights, fit.feature_weights
            bias[column], held_out[rows, column] = fit.offsets[0], fit.held_out
        for rows in chunks(np.flatnonzero(~examples.rated.all(1))):
            unseen = design(rows) @ weights + self.features[rows] @ feature_weights + bias
            held_out[rows] = np.where(examples.rated[rows], held_out[rows], unseen)
        return Path(weights, feature_weights, bias, held_out)

    def _ridges(self, design: Design) -> Iterator[tuple[int, Ridge]]:
        """Labels that weigh the rows alike share the costly part."""
        alike: dict[bytes, list[int]] = {}
        for column, weights in enumerate(self.examples.weights.T):
            alike.setdefault(weights.tobytes(), []).append(column)
        for columns in alike.values():
            weights = self.examples.weights[:, columns[0]]
            rows = np.flatnonzero(weights)
            ridge = Ridge(design, rows, weights[rows], self.examples.groups[rows])
            yield from ((column, ridge) for column in columns)

    def _move_to_mean_scale(self, column: int, ridge: Ridge) -> None:
        rows, label = ridge.rows, self.examples.labels[column]
        sources, names = self.examples.rows["source"].iloc[rows].factorize()
        if len(names) == 1:
            return
        features = self.features[rows, self.examples.fused_features(label)]
        within = ridge.fit(self.targets[rows, column], features, sources)
        ratings = self.ratings[rows, column]
        scales, offsets = fit_scales(ratings, within.held_out - within.offsets[sources], sources)
        self.ratings[rows, column] = (ratings - offsets[sources]) / scales[sources]
        self.source_scales[label] = dict(zip(names, zip(scales, offsets, strict=True), strict=True))


def nearness(components: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """exp(-d^2 / 2) for the distance d from each photo to each landmark."""
    lengths = (components**2).sum(1, keepdims=True) + (landmarks**2).sum(1)
    return np.exp(components @ landmarks.T - lengths / 2)


def _main_components(sample: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A projection onto the main axes, scaled so that results have a mean squared length of 1."""
    # Subspace iteration: a full SVD would take longer than the rest of the training.
    basis = generator.standard_normal((sample.shape[1], 2 * COMPONENTS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    _, lengths, axes = np.linalg.svd(sample @ basis, full_matrices=False)
    size = np.linalg.norm(lengths[:COMPONENTS]) / len(sample) ** 0.5
    return basis @ axes[:COMPONENTS].T / max(float(size), 1e-6)


def _whitening(landmarks: np.ndarray) -> np.ndarray:
    """With this, ridge regression on nearness is kernel ridge regression (Nystrom's method)."""
    kernel = nearness(landmarks, landmarks).astype(np.float64) + 1e-3 * np.eye(len(landmarks))
    root = scipy.linalg.cholesky(kernel)
    return scipy.linalg.solve_triangular(root, np.eye(len(root))).astype(np.float32)


def _blend(
    estimates: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Non-negative weights over all labels' estimates: a scarce label leans on a common one."""
    labels = targets.shape[1]
    prior = np.vstack([np.eye(labels)] * 2) / 2
    pull = BLEND_PRIOR**0.5 * np.eye(2 * labels)
    blend, bias = np.zeros_like(prior), np.zeros(labels)
    for column in range(labels):
        rated = weights[:, column] > 0
        table = np.column_stack([estimates[rated], targets[rated, column]])
        means = np.average(table, axis=0, weights=weights[rated, column])
        table = (table - means) * np.sqrt(weights[rated, column, None])
        table = np.vstack([table, np.column_stack([pull, pull @ prior[:, column]])])
        blend[:, column] = scipy.optimize.nnls(table[:, :-1], table[:, -1])[0]
        bias[column] = means[-1] - means[:-1] @ blend[:, column]
    return blend, bias
