"""How well numbers or grades agree with the truth.

Each measure takes weights as (draws, rows), and gives a value for each draw. So one function serves the
measure itself, its jackknife and its bootstrap.
"""

from collections.abc import Callable

import numpy as np

from evoweight.evaluation.metrics import share_of

Agreement = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""It takes the truth, the predictions and the weights."""


def of_all_rows(measure: Agreement, truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(measure(truth, predicted, np.ones((1, len(truth))))[0])


def mae(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _mean(abs(predicted - truth), weights)


def rmse(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.sqrt(_mean(np.square(predicted - truth), weights))


def r2(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 1 - share_of(_mean(np.square(predicted - truth), weights), _variance(truth, weights))


def spearman(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    first, second = _centred_ranks(truth, weights), _centred_ranks(predicted, weights)
    spreads = _mean(np.square(first), weights) * _mean(np.square(second), weights)
    return share_of(_mean(first * second, weights), np.sqrt(spreads))


def kappa(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cohen's, with quadratic weights, of ranks. It is NaN where the truth has one grade."""
    spread, shift = _variance(truth, weights), _mean(predicted - truth, weights)
    by_chance = np.where(spread > 0, spread + _variance(predicted, weights) + np.square(shift), 0)
    return 1 - share_of(_mean(np.square(predicted - truth), weights), by_chance)


OF_NUMBERS: dict[str, Agreement] = {"mae": mae, "rmse": rmse, "r2": r2, "spearman": spearman}


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return share_of((weights * values).sum(axis=1), weights.sum(axis=1))


def _variance(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """It is exactly 0 where only rounding would make it more."""
    variance = _mean(np.square(values - _mean(values, weights)[:, None]), weights)
    return np.where(variance > 1e-24 * np.square(values).max(), variance, 0)


def _centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Ties share their middle rank, and a row of weight 2 is a tie of two."""
    order = np.argsort(values, kind="stable")
    below = np.pad(np.cumsum(weights[:, order], axis=1), ((0, 0), (1, 0)))
    first, last = (np.searchsorted(values[order], values, side) for side in ("left", "right"))
    return (below[:, first] + below[:, last] - below[:, -1:]) / 2
