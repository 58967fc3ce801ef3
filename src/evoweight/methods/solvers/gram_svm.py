"""One-vs-rest linear SVMs from a Gram matrix: squared hinge, with a regularised bias, as in LIBLINEAR."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from evoweight.data.folds import Fold
from evoweight.methods.solvers.dual_descent import descend
from evoweight.methods.solvers.gram import Gram

# So many classes share each row of the Gram matrix while it, and their coefficients, are in cache.
_CLASSES_A_BATCH = 16
_MOST_EPOCHS = 200
_MOST_NEWTON_STEPS = 100
_FINAL_TOLERANCE = 1e-4
_LEAST_TOLERANCE = 1e-13


class Validation(NamedTuple):
    scores: np.ndarray
    """(rows, classes): each row's scores from the fold that held it out."""
    unconverged: int


class GramSvm:
    """The classes are laid out once, for any number of Gram matrices over the same rows."""

    def __init__(self, classes: np.ndarray, class_count: int) -> None:
        signs = np.where(classes[:, None] == np.arange(class_count), 1.0, -1.0)
        starts = range(0, class_count, _CLASSES_A_BATCH)
        self._batches = [np.ascontiguousarray(signs[:, at : at + _CLASSES_A_BATCH]) for at in starts]

    def validate(self, gram: Gram, folds: Sequence[Fold], c: float, *, finish: bool) -> Validation:
        """With `finish`, Newton's method completes what the descent leaves unconverged."""
        rows = len(gram.along)
        # With more rows, one changed prediction moves the score less, so a rougher solution will do.
        tolerance = _scaled(min(max(rows / 8000, 0.02), 0.15), gram, c)
        scores, unconverged = [np.zeros_like(signs) for signs in self._batches], 0
        for signs, of_batch in zip(self._batches, scores, strict=True):
            beta, bias = np.zeros_like(signs), np.zeros(signs.shape[1])
            for train, held in folds:
                beta[held] = 0
                unconverged += not _solve(gram, signs, train, c, tolerance, beta, bias, finish)
                of_batch[held] = gram.rest[held] @ beta.astype(np.float32) + gram.along[held, None] * bias
        return Validation(np.hstack(scores), unconverged)

    def fit(self, gram: Gram, c: float) -> tuple[np.ndarray, np.ndarray, int]:
        """Each row's coefficients, each class's weight along the mean row, and the unconverged fits."""
        rows, tolerance = np.arange(len(gram.along)), _scaled(_FINAL_TOLERANCE, gram, c)
        betas = [np.zeros_like(signs) for signs in self._batches]
        biases = [np.zeros(signs.shape[1]) for signs in self._batches]
        unconverged = sum(
            not _solve(gram, signs, rows, c, tolerance, beta, bias, True)
            for signs, beta, bias in zip(self._batches, betas, biases, strict=True)
        )
        return np.hstack(betas), np.concatenate(biases), unconverged


def _scaled(tolerance: float, gram: Gram, c: float) -> float:
    """Where rows hardly differ, neither do the classes' scores, and the tolerance must shrink with them."""
    return max(_LEAST_TOLERANCE, tolerance * min(1, 2 * c * float(gram.rest.diagonal().mean())))


def _solve(
    gram: Gram,
    signs: np.ndarray,
    train: np.ndarray,
    c: float,
    tolerance: float,
    beta: np.ndarray,
    bias: np.ndarray,
    finish: bool,
) -> bool:
    ridge = 1 / (2 * c)
    converged = descend(gram.rest, gram.along, signs, train, ridge, tolerance, _MOST_EPOCHS, beta, bias) > 0
    if converged or not finish:
        return converged
    along = gram.along[train]
    kernel = gram.rest[np.ix_(train, train)] + np.outer(along, along)
    converged = True
    for column in range(len(bias)):
        beta[train, column], done = _newton(kernel, signs[train, column], ridge, beta[train, column])
        converged &= done
    bias[:] = gram.along @ beta
    return converged


def _newton(kernel: np.ndarray, signs: np.ndarray, ridge: float, beta: np.ndarray) -> tuple[np.ndarray, bool]:
    """The finite Newton method of Keerthi and DeCoste: exact once the set of support vectors settles."""

    def objective(beta: np.ndarray, scores: np.ndarray) -> float:
        return ridge * beta @ scores + np.square(np.maximum(1 - signs * scores, 0)).sum()

    support, scores = np.flatnonzero(beta), kernel @ beta
    for step in range(_MOST_NEWTON_STEPS):
        system = kernel[np.ix_(support, support)] + ridge * np.eye(len(support))
        target = np.zeros_like(beta)
        target[support] = linalg.lu_solve(linalg.lu_factor(system, check_finite=False), signs[support])
        target_scores = target[support] @ kernel[support]
        if np.array_equal(np.flatnonzero(signs * target_scores < 1), support):
            return target, True
        # The descent's support is a better guess than its scores are, so the first step is taken whole.
        shares = [1.0] if step == 0 else 0.7 ** np.arange(30)
        trials = [(beta + s * (target - beta), scores + s * (target_scores - scores)) for s in shares]
        beta, scores = min(trials, key=lambda trial: objective(*trial))
        support = np.flatnonzero(signs * scores < 1)
    return beta, False
