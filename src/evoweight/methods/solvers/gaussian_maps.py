"""A Gaussian kernel as a map of each row, so that a linear model can use it."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

import numpy as np

from evoweight.methods.aggregates import random_means
from evoweight.methods.method import State
from evoweight.methods.solvers.linear_model import square_lengths
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import Counts, dense

_MOST_ROWS = 2000
_LEAST_FREQUENCIES, _MOST_FREQUENCIES = 16, 1024


@dataclass(frozen=True)
class GaussianMap:
    """Random features of a Gaussian kernel, which keep no training row. Histograms enter as square roots."""

    formula, supervised = "gaussian", False
    learned: State = field(default_factory=dict)
    may_root: bool = True

    def fitted(self, X: Counts, classes: np.ndarray) -> "GaussianMap":
        rooted = self.may_root and bool(X.min() >= 0)
        rows = _dense(X[np.random.default_rng(0).permutation(X.shape[0])[:_MOST_ROWS]], rooted)
        with one_blas_thread():
            frequencies = kernel_scaling(rows) @ random_frequencies(rows.shape, int(classes.max()) + 1)
        return GaussianMap({"kind": "waves", "rooted": rooted, "frequencies": frequencies.astype(np.float32)})

    def transform(self, X: Counts) -> np.ndarray:
        with one_blas_thread():
            return waves(_dense(X, self.learned["rooted"]), self.learned["frequencies"]).astype(np.float32)

    def state(self) -> State:
        return self.learned


@dataclass(frozen=True)
class LandmarkMap:
    """Nystrom's map on the training rows, as the models of 0.1.0 and 0.2.0 hold it."""

    formula, supervised = "gaussian", False
    learned: State

    def fitted(self, X: Counts, labels: np.ndarray) -> Self:
        return self

    def transform(self, X: Counts) -> np.ndarray:
        state = self.learned
        with one_blas_thread():
            rows = _dense(X, state["rooted"]) @ state["whitening"]
            return (likeness(rows, state["landmarks"], state["gamma"]) @ state["mixing"]).astype(np.float32)

    def state(self) -> State:
        return self.learned


def restored_gaussian(state: State) -> GaussianMap | LandmarkMap:
    return LandmarkMap(state) if "landmarks" in state else GaussianMap(state)


def likeness(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    """The Gaussian kernel. Importing scikit-learn's would take longer than a prediction does."""
    distances = square_lengths(rows)[:, None] + square_lengths(others) - 2 * (rows @ others.T)
    return np.exp(-gamma * np.maximum(distances, 0))


def kernel_scaling(rows: np.ndarray) -> np.ndarray:
    """The matrix after which the kernel has a width of 1, that is, a gamma of one half.

    Directions of more than the mean variance are damped, since a few of them would otherwise make up the
    whole distance. They are found from means of rows: the rows' own covariance shows any row that is alone
    in using a column.
    """
    means, width = random_means(rows), rows.shape[1]
    covariance = np.cov(means.T).reshape(width, width) if len(means) > 1 else np.eye(width)
    variances, axes = np.linalg.eigh(covariance)
    damping = np.maximum(variances, 0) + (variances.mean() or 1)
    spread = float((rows @ axes / np.sqrt(damping)).var(axis=0).sum())
    # Turning back makes the matrix unique. The axes of equal variances are not.
    return axes / np.sqrt(damping * (2 * spread or 1)) @ axes.T


def random_frequencies(shape: tuple[int, ...], class_count: int) -> np.ndarray:
    """The frequencies of a kernel of width 1, one a column, for training rows of this shape.

    A model learns two weights for each frequency and each class but one. They are to be at most half as many
    as the rows have values, so that the rows cannot be solved for.
    """
    count = shape[0] * shape[1] // (4 * max(class_count - 1, 1))
    return _normal_directions(shape[1])[:, : max(count, _LEAST_FREQUENCIES)]


def waves(rows: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Random Fourier features: the product of two rows' is close to their Gaussian kernel."""
    phases = rows @ frequencies
    return np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(phases.shape[1])


@lru_cache(maxsize=8)
def _normal_directions(width: int) -> np.ndarray:
    """Standard normal columns. Those of each set of `width` are orthogonal, which makes the kernel closer."""
    rng, sets = np.random.default_rng(0), []
    for _ in range(0, _MOST_FREQUENCIES, width):
        axes, triangle = np.linalg.qr(rng.normal(size=(width, min(width, _MOST_FREQUENCIES))))
        sets.append(axes * np.sign(triangle.diagonal()))
    return np.hstack(sets)[:, :_MOST_FREQUENCIES] * np.sqrt(rng.chisquare(width, _MOST_FREQUENCIES))


def _dense(X: Counts, rooted: bool) -> np.ndarray:
    rows = dense(X)
    return np.sqrt(np.maximum(rows, 0)) if rooted else rows
