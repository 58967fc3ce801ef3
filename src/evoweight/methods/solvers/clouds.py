"""What a rule makes of its indices: a cloud of samples for each class, or a curve for a number."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# The tails are Student's, since a threshold now and then finds the wrong zone.
_FREEDOM = 7
_ROWS_OF_THE_COMMON_SHAPE, _LEAST_VARIANCE = 15, 1e-3
# Halfway between equal classes and their true frequencies, which suits macro-F1.
_POWER_OF_FREQUENCIES = 0.5
_RIDGE, _FARTHEST = 1, 4


@dataclass(frozen=True)
class Clouds:
    """Each class has a centre and an elliptical spread. That of a small class leans on the others'."""

    centres: np.ndarray
    covariances: np.ndarray
    priors: np.ndarray

    @classmethod
    def fit(cls, indices: np.ndarray, truth: np.ndarray) -> Self:
        """The indices are standardised. `truth` has a column of ones and zeros for each class."""
        sizes, width = truth.sum(axis=0), indices.shape[1]
        shares = truth.T / np.maximum(sizes, 1)[:, None]
        offsets = indices - truth @ (centres := shares @ indices)
        products = (offsets[:, :, None] * offsets[:, None]).reshape(len(indices), width**2)
        covariances = (shares @ products).reshape(len(sizes), width, width)
        common = covariances[sizes > 0].mean(axis=0) + _LEAST_VARIANCE * np.eye(width)
        trust = (sizes / (sizes + _ROWS_OF_THE_COMMON_SHAPE))[:, None, None]
        priors = _POWER_OF_FREQUENCIES * np.log(np.maximum(sizes, 1e-9) / sizes.sum())
        return cls(centres, trust * covariances + (1 - trust) * common, priors)

    def __call__(self, indices: np.ndarray) -> np.ndarray:
        """The logarithm of each class's density and prior, less a constant."""
        whitening = np.linalg.inv(np.linalg.cholesky(self.covariances))
        squares = np.square(whitening @ indices.T - whitening @ self.centres[..., None]).sum(axis=1)
        heights = np.log(np.diagonal(whitening, 0, 1, 2)).sum(axis=1) + self.priors
        return heights - (_FREEDOM + indices.shape[1]) / 2 * np.log1p(squares.T / (_FREEDOM - 2))

    def seen_along(self, axes: list[int]) -> Self:
        """The clouds' shadows on some of the indices."""
        return type(self)(self.centres[:, axes], self.covariances[:, axes][:, :, axes], self.priors)


@dataclass(frozen=True)
class Curve:
    """A parabola of each index, added up. Far from the training rows, it goes on straight."""

    weights: np.ndarray

    @classmethod
    def fit(cls, indices: np.ndarray, truth: np.ndarray) -> Self:
        terms = _terms(indices)
        ridge = np.diag([0, *[_RIDGE] * (terms.shape[1] - 1)])
        return cls(np.linalg.solve(terms.T @ terms + ridge, terms.T @ truth))

    def __call__(self, indices: np.ndarray) -> np.ndarray:
        return _terms(indices) @ self.weights


def _terms(indices: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(indices)), indices, indices * indices.clip(-_FARTHEST, _FARTHEST)])
