"""The squared-hinge SVM solved exactly in float64, by SciPy, with no code of the product."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, optimize
from sklearn.metrics import f1_score


def exact_scores(
    kernel: np.ndarray, classes: np.ndarray, train: np.ndarray, held: np.ndarray, c: float
) -> np.ndarray:
    """The dual is a non-negative least-squares problem, which active-set methods solve exactly."""
    system = kernel[np.ix_(train, train)] + np.eye(len(train)) / (2 * c)
    columns = []
    for label in range(classes.max() + 1):
        signs = np.where(classes[train] == label, 1.0, -1.0)
        alphas = _by_pivoting(system * np.outer(signs, signs))
        if alphas is None:
            factor = linalg.cholesky(system)
            target = linalg.solve_triangular(factor, signs, trans="T")
            alphas, _ = optimize.nnls(factor * signs, target, maxiter=100 * len(train))
        columns.append(kernel[np.ix_(held, train)] @ (alphas * signs))
    return np.column_stack(columns)


def _by_pivoting(hessian: np.ndarray) -> np.ndarray | None:
    """Much faster than `nnls`, and returned only if it meets the optimality conditions."""
    free = np.ones(len(hessian), bool)
    for _ in range(50):
        alphas = np.zeros(len(hessian))
        alphas[free] = linalg.cho_solve(linalg.cho_factor(hessian[np.ix_(free, free)]), np.ones(free.sum()))
        wrong = np.where(free, alphas, hessian @ alphas - 1) < 0
        if not wrong.any():
            return alphas
        free ^= wrong
    return None


def unit_rows(weights: np.ndarray) -> np.ndarray:
    weights = weights / np.maximum(np.abs(weights).max(axis=1, keepdims=True), 1e-300)
    return weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-300)


def exact_fitness(
    rows: np.ndarray, classes: np.ndarray, folds: Sequence[tuple[np.ndarray, np.ndarray]], c: float
) -> float:
    kernel = rows @ rows.T + 1
    predictions = (
        (held, exact_scores(kernel, classes, train, held, c).argmax(axis=1)) for train, held in folds
    )
    return float(
        np.mean(
            [
                f1_score(classes[held], p, labels=np.unique(classes[held]), average="macro")
                for held, p in predictions
            ]
        )
    )
