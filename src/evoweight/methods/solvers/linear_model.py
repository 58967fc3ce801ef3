"""A trained linear classifier, and the scale of its rows. Predicting needs no solver."""

from dataclasses import dataclass

import numpy as np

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


def square_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows, dtype=np.float64)


def unit_scale(squares: np.ndarray) -> float:
    """Blank rows do not count, so that rows of unit length stay as they are."""
    return float(np.sqrt(np.count_nonzero(squares) / squares.sum())) if squares.sum() > 1e-60 else 1.0
