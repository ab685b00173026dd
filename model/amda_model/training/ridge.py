"""Ridge regression that tunes itself by leaving out one group of rows at a time.

One eigendecomposition serves every penalty and every label on the same rows, and gives each row's
held-out prediction without another fit. Past `EXACT_ROWS` rows, memory no longer grows.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg

# Gives the design matrix's rows at these positions. Their mean squared length should be about 1.
Design = Callable[[np.ndarray], np.ndarray]

PENALTIES = np.logspace(-2.5, 1.5, 13)
USUAL_PENALTY = 0.3
PENALTY_SPREAD = 1.5  # of its logarithm: a prior that only matters with few rows
# A light penalty on the features must lower the error by more than chance does: this much.
FEATURE_PENALTIES = {1.0: 8.0, 30.0: 4.0, 1000.0: 0.0}
OFFSET_PENALTY = 0.01  # just enough for a source that is left out whole
EXACT_ROWS = 8192
LARGEST_GROUP = 32  # a larger one is left out in pieces of this size
CHUNK_ROWS = 2048


@dataclass(frozen=True)
class RidgeFit:
    weights: np.ndarray
    feature_weights: np.ndarray
    offsets: np.ndarray  # an intercept per source
    held_out: np.ndarray  # each row's prediction by the fit without its group


@dataclass(frozen=True)
class _Candidate:
    badness: float
    penalty: int  # its place in PENALTIES
    coefficients: np.ndarray  # of the features, then of the sources
    held_out_errors: np.ndarray  # on the sample


def chunks(rows: np.ndarray, size: int = CHUNK_ROWS) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


class Ridge:
    """Fits to the design's `rows`. `weights` and `groups` have a value for each of those."""

    def __init__(
        self, design: Design, rows: np.ndarray, weights: np.ndarray, groups: np.ndarray
    ) -> None:
        self.design, self.rows = design, rows
        self.roots = np.sqrt(weights / weights.mean()).astype(np.float32)
        variances, self.axes = self._principal_axes()
        self.inverses = 1 / (variances + PENALTIES[:, None])

        # The sample is ordered so that groups of one size make one block, to be solved at once.
        blocks = _equal_groups(groups)
        self.sample = np.concatenate([block.ravel() for block in blocks])
        self.shapes = [block.shape for block in blocks]
        self.coordinates = np.concatenate(
            [self._weighted(c) @ self.axes for c in chunks(self.sample)]
        )
        self.leverages = [
            [_outer(part * row, part) for part in self._by_group(self.coordinates)]
            for row in self.inverses.astype(np.float32)
        ]

    def fit(self, ratings: np.ndarray, features: np.ndarray, sources: np.ndarray) -> RidgeFit:
        """Fit with a penalty of their own for `features`, and an intercept for each source.

        `sources` are numbered from 0.
        """
        count = features.shape[1]
        extras = np.column_stack([features, np.eye(sources.max() + 1)[sources]])
        table = np.column_stack([extras, ratings]) * self.roots[:, None]
        moments = sum(self._weighted(c).T @ table[c].astype(np.float32) for c in self._chunks())
        projected = self.axes.T @ moments
        best = min(self._candidates(table, projected, count), key=lambda fit: fit.badness)

        unexplained = projected @ np.append(-best.coefficients, 1)
        weights = self.axes @ (self.inverses[best.penalty] * unexplained).astype(np.float32)
        fitted = np.concatenate([self.design(self.rows[c]) @ weights for c in self._chunks()])
        errors = ratings - fitted - extras @ best.coefficients
        # Outside the sample, errors are scaled up by as much as leaving out raised them inside it.
        inside = np.linalg.norm(errors[self.sample] * self.roots[self.sample]) + 1e-12
        errors *= np.linalg.norm(best.held_out_errors) / inside
        errors[self.sample] = best.held_out_errors / self.roots[self.sample]
        feature_weights, offsets = np.split(best.coefficients, [count])
        return RidgeFit(weights, feature_weights, offsets, ratings - errors)

    def _candidates(
        self, table: np.ndarray, projected: np.ndarray, features: int
    ) -> Iterator[_Candidate]:
        """Regress all of the table on the design, and then its last column on what is left."""
        products = table.T @ table
        is_feature = np.arange(table.shape[1] - 1) < features
        for place, penalty in enumerate(PENALTIES):
            shrunk = self.inverses[place][:, None] * projected
            left = products - projected.T @ shrunk
            residuals = table[self.sample] - self.coordinates @ shrunk.astype(np.float32)
            oddness = (np.log(penalty / USUAL_PENALTY) / PENALTY_SPREAD) ** 2
            for feature_penalty, handicap in FEATURE_PENALTIES.items():
                ridges = np.diag(np.where(is_feature, feature_penalty, OFFSET_PENALTY))
                inverse = np.linalg.inv(left[:-1, :-1] + ridges)
                coefficients = inverse @ left[:-1, -1]
                errors = self._held_out_errors(place, residuals, inverse, coefficients)
                badness = len(errors) * np.log(errors @ errors + 1e-12) + oddness + handicap
                yield _Candidate(badness, place, coefficients, errors)

    def _held_out_errors(
        self, penalty: int, residuals: np.ndarray, inverse: np.ndarray, coefficients: np.ndarray
    ) -> np.ndarray:
        """Leaving out a group turns its errors e into (I - H)^-1 e, H being its leverage."""
        extras = residuals[:, :-1]
        errors = residuals[:, -1:] - extras @ coefficients[:, None]
        parts = map(self._by_group, (errors, extras @ inverse, extras))
        held_out = [
            np.linalg.solve(np.eye(error.shape[1]) - leverage - _outer(solved, extra), error)
            for leverage, error, solved, extra in zip(self.leverages[penalty], *parts, strict=True)
        ]
        return np.concatenate(held_out, axis=None)

    def _principal_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of X'X, from whichever side of X is shorter."""
        width = self.design(self.rows[:1]).shape[1]
        if len(self.rows) >= width:
            products = np.zeros((width, width), np.float32)
            for part in map(self._weighted, self._chunks()):
                products += part.T @ part
            return _eigen(products)
        matrix = self._weighted(np.arange(len(self.rows)))
        variances, directions = _eigen(matrix @ matrix.T)
        return variances, matrix.T @ (directions / np.sqrt(variances))

    def _weighted(self, positions: np.ndarray) -> np.ndarray:
        return self.design(self.rows[positions]) * self.roots[positions, None]

    def _chunks(self) -> Iterator[np.ndarray]:
        return chunks(np.arange(len(self.rows)))

    def _by_group(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """The sample's rows as arrays of groups x members x columns."""
        start = 0
        for groups, members in self.shapes:
            yield values[start : start + groups * members].reshape(groups, members, -1)
            start += groups * members


def _eigen(square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = scipy.linalg.eigh(square, overwrite_a=True, driver="evd")
    real = values > 1e-6 * values[-1]  # The rest is rounding.
    return values[real], vectors[:, real]


def _outer(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first @ second.transpose(0, 2, 1)


def _equal_groups(groups: np.ndarray) -> list[np.ndarray]:
    """Positions of up to `EXACT_ROWS` rows, in one array of groups x members for each size."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    pieces = [piece for group in members for piece in chunks(group, LARGEST_GROUP)]
    shuffled = [pieces[place] for place in np.random.default_rng(0).permutation(len(pieces))]
    sizes = np.array([len(piece) for piece in shuffled])
    sizes = sizes[sizes.cumsum() <= EXACT_ROWS]
    return [
        np.stack([shuffled[place] for place in np.flatnonzero(sizes == size)])
        for size in np.unique(sizes)
    ]
