"""Conjugate gradients for ridge regression, a step at a time, so that other jobs can make each product."""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg

_SHIFT_QUANTILE, _LEAST_SHIFT = 0.9, 1e-4


class Preconditioner(NamedTuple):
    """About the inverse of the system, from a few rows that stand for all."""

    rows: np.ndarray
    mixing: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, ridge: float) -> Self:
        variances, axes = linalg.eigh((rows @ rows.T).astype(np.float64), driver="evd")
        # Under a much smaller shift, the result would be all rounding error.
        shift = ridge + max(np.quantile(variances.clip(0), _SHIFT_QUANTILE), _LEAST_SHIFT * variances.max())
        return cls(rows, axes / (variances.clip(0) + shift) @ axes.T)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        mixed = self.mixing @ (self.rows @ values.astype(np.float32))
        return values - self.rows.T @ mixed.astype(np.float32)


class Descent(NamedTuple):
    """Each column is a system of its own."""

    solution: np.ndarray
    residual: np.ndarray
    direction: np.ndarray
    size: np.ndarray
    first_size: np.ndarray

    @classmethod
    def towards(cls, wanted: np.ndarray, eased: Preconditioner) -> Self:
        size = (wanted * (direction := eased(wanted))).sum(axis=0)
        return cls(np.zeros_like(wanted), wanted, direction, size, size)

    def after(self, product: np.ndarray, eased: Preconditioner) -> Self:
        """`product` is the system times `direction`."""
        step = self.size / np.maximum((self.direction * product).sum(axis=0), 1e-300)
        residual = self.residual - step * product
        size = (residual * (towards := eased(residual))).sum(axis=0)
        return self._replace(
            solution=self.solution + step * self.direction,
            residual=residual,
            direction=towards + size / np.maximum(self.size, 1e-300) * self.direction,
            size=size,
        )

    def is_within(self, tolerance: float) -> bool:
        return bool((self.size <= tolerance**2 * self.first_size).all())

    @property
    def share_left(self) -> float:
        """Of the first residual, over all columns. One column can lag long after the scores settle."""
        return float(np.sqrt(self.size.sum() / max(self.first_size.sum(), 1e-300)))
