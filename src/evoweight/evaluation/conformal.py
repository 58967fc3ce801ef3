"""A bound that a new value stays under, from values that were held out."""

import numpy as np
import scipy

_LONG_TAIL = 5


def upper_bound(values: np.ndarray, groups: np.ndarray, share_above: float) -> float:
    """What a new sample of a new group passes with a chance of `share_above`. Groups are numbered from 0.

    It is the conformal quantile, for as many independent samples as the rows are worth. Where that lies
    beyond the highest row, Student's bound for a new value stands in, at a share that allows for a long tail.
    """
    if len(values) < 2:
        return float(values.max())
    worth = _independent_samples(values, groups)
    if (level := (1 - share_above) * (1 + 1 / worth)) <= 1:
        return float(np.quantile(values, level, method="inverted_cdf"))
    reach = scipy.special.stdtrit(worth - 1, 1 - share_above / _LONG_TAIL) * np.sqrt(1 + 1 / worth)
    return float(max(values.max(), values.mean() + reach * values.std(ddof=1)))


def _independent_samples(values: np.ndarray, groups: np.ndarray) -> float:
    """Their number over Kish's design effect, with the correlation within groups from their pairs."""
    sizes, deviations = np.bincount(groups), values - values.mean()
    squares, pairs = deviations @ deviations, (sizes * (sizes - 1)).sum()
    if not (squares and pairs):
        return len(values)
    products = np.square(np.bincount(groups, deviations)).sum() - squares
    correlation = np.clip(products / pairs / (squares / len(values)), 0, 1)
    return max(len(values) / (1 + correlation * pairs / len(values)), 2)
