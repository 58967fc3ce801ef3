"""A trained linear classifier, and training one from weighted rows."""

from dataclasses import dataclass

import numpy as np

from evoweight.methods.solvers.gram import Gram, mean_row, row_buffer
from evoweight.methods.solvers.gram_svm import GramSvm
from evoweight.weighting.counts import LARGE_BLOCK, row_slices

_ROWS_A_PRODUCT = 48


@dataclass(frozen=True)
class LinearModel:
    weights: np.ndarray
    """(features + 1, classes); the last row is the bias."""
    unconverged: int = 0

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Products all have one shape, so that a row's rounding does not depend on how many come with it."""
        scores = np.empty((len(rows), self.weights.shape[1]))
        block = np.zeros((_ROWS_A_PRODUCT, rows.shape[1]))
        for start in range(0, len(rows), _ROWS_A_PRODUCT):
            some = rows[start : start + _ROWS_A_PRODUCT]
            block[: len(some)] = some
            scores[start : start + len(some)] = (block @ self.weights[:-1])[: len(some)]
        return scores + self.weights[-1]


class GramRows:
    """Weighted rows with their Gram matrix, scaled to a mean square length of 1 so that C means the same."""

    def __init__(self, weighted: np.ndarray) -> None:
        self._rest, self._features = row_buffer(*weighted.shape), weighted.shape[1]
        self._scale = unit_scale(square_lengths(weighted))
        np.multiply(weighted, np.float32(self._scale), out=self._rest[:, : self._features])
        self._mean = mean_row(self._rest)
        self.gram = Gram.consuming(self._rest, self._mean)

    def fit(self, svm: GramSvm, c: float) -> LinearModel:
        beta, bias, unconverged = svm.fit(self.gram, c)
        mean = self._mean.astype(np.float64)
        mean /= np.linalg.norm(mean)
        weights = np.zeros((len(mean), len(bias)))
        for rows in row_slices(self._rest.shape, LARGE_BLOCK):
            weights += self._rest[rows].T.astype(np.float64) @ beta[rows]
        # Rounding leaves a trace along the mean in the rest, where only `bias` belongs.
        weights += np.outer(mean, bias - mean @ weights)
        return LinearModel(np.vstack([self._scale * weights[: self._features], weights[-1]]), unconverged)


def square_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows, dtype=np.float64)


def unit_scale(squares: np.ndarray) -> float:
    """Blank rows do not count, so that rows of unit length stay as they are."""
    return float(np.sqrt(np.count_nonzero(squares) / squares.sum())) if squares.sum() > 1e-60 else 1.0
