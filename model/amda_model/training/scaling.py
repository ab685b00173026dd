"""Standard scores, as the networks' first layer computes them."""

from dataclasses import dataclass

import numpy as np

LIMIT = 6.0  # A value that hardly varied in training must not be able to decide a score alone.


@dataclass(frozen=True)
class Scaling:
    mean: np.ndarray
    spread: np.ndarray  # 0 for a column that is constant but for rounding

    @classmethod
    def of(cls, values: np.ndarray) -> "Scaling":
        mean, spread = values.mean(0, dtype=np.float64), values.std(0, dtype=np.float64)
        varies = spread > 1e-6 * (np.abs(mean) + 1e-3)
        return cls(mean.astype(np.float32), (spread * varies).astype(np.float32))

    @property
    def factor(self) -> np.ndarray:
        return np.divide(1, self.spread, out=np.zeros_like(self.spread), where=self.spread > 0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        standard = values - self.mean
        standard *= self.factor
        return standard.clip(-LIMIT, LIMIT, out=standard)
