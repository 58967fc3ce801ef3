"""The low-rank linearised SVM (Zhang et al. 2012) that Escalante et al. use as fitness.

The constants are the defaults of the BudgetedSVM toolbox. It is binary; here it runs one-vs-rest.
Its gamma, 1 over the columns, is meant for entries near 1, and makes the kernel constant on long rows of
unit length. So gamma is 1 over the rows' mean square length, which is the same for such entries.
"""

import numpy as np

from evoweight.encoders.assignment import Assigner
from evoweight.support.compiled import kernel

_LANDMARKS = 50
_KMEANS_ITERATIONS = 10
_SMALLEST_EIGENVALUE = 1e-5
_C = 10_000.0
_PASSES = 30
_TOLERANCE = 0.01


def llsvm_scores(train: np.ndarray, classes: np.ndarray, class_count: int, held: np.ndarray) -> np.ndarray:
    """Class scores of the `held` rows. The same rows always give the same scores."""
    rng = np.random.default_rng(0)
    landmarks = _landmarks(train, rng)
    gamma = 1 / (_square_lengths(train).mean() or 1.0)
    values, vectors = np.linalg.eigh(_gaussian(landmarks, landmarks, gamma))
    kept = values > _SMALLEST_EIGENVALUE * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    signs = np.where(classes == np.arange(class_count)[:, None], 1.0, -1.0)
    orders = rng.permuted(np.tile(np.arange(len(train)), (_PASSES, 1)), axis=1)
    mapped, held_mapped = (_gaussian(rows, landmarks, gamma) @ whitening for rows in (train, held))
    return held_mapped @ _hinge_descent(np.ascontiguousarray(mapped), signs, orders).T


def _landmarks(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    centres = rows[rng.permutation(len(rows))[:_LANDMARKS]]
    nearest = np.empty(0)
    for _ in range(_KMEANS_ITERATIONS):
        before, nearest = nearest, Assigner(centres)(rows)
        if np.array_equal(before, nearest):
            break
        members = (nearest == np.arange(len(centres))[:, None]).astype(np.float32)
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, members @ rows / np.maximum(sizes, 1), centres)
    return centres


def _square_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows).astype(np.float64)


def _gaussian(rows: np.ndarray, landmarks: np.ndarray, gamma: float) -> np.ndarray:
    distances = _square_lengths(rows)[:, None] + _square_lengths(landmarks) - 2 * (rows @ landmarks.T)
    return np.exp(-0.5 * gamma * np.maximum(distances, 0))


@kernel("f8[:, ::1](f8[:, ::1], f8[:, ::1], i8[:, ::1])")
def _hinge_descent(rows: np.ndarray, signs: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Dual coordinate descent with the hinge loss and no bias; one row of weights a class."""
    weights = np.zeros((len(signs), rows.shape[1]))
    squares = (rows * rows).sum(axis=1)
    for label in range(len(signs)):
        w, alphas = weights[label], np.zeros(len(rows))
        for order in orders:
            worst = 0.0
            for i in order:
                gradient = -1.0
                for k in range(len(w)):
                    gradient += signs[label, i] * w[k] * rows[i, k]
                change = min(max(alphas[i] - gradient / max(squares[i], 1e-300), 0.0), _C) - alphas[i]
                if change != 0:
                    worst = max(worst, abs(gradient))
                    alphas[i] += change
                    for k in range(len(w)):
                        w[k] += change * signs[label, i] * rows[i, k]
            if worst < _TOLERANCE:
                break
    return weights
