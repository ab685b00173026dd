"""Standard scores, as the networks' first layer computes them."""

from dataclasses import dataclass

import numpy as np

LIMIT = 6.0  # A value that hardly varied in training must not be able to decide a score alone.


@dataclass(frozen=True)
class Scaling:
    mean: np.ndarray
    factor: np.ndarray  # 0 for a constant column

    @classmethod
    def of(cls, values: np.ndarray) -> "Scaling":
        mean, spread = values.mean(0, dtype=np.float64), values.std(0, dtype=np.float64)
        varies = spread > 1e-6 * (np.abs(mean) + 1e-3)
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        return cls(mean.astype(np.float32), factor.astype(np.float32))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        standard = values - self.mean
        standard *= self.factor
        return standard.clip(-LIMIT, LIMIT, out=standard)
