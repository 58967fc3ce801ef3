"""A paired bootstrap of the gain in macro-F1 of one method over another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from evoweight.evaluation.scores import Scores

LEVEL = 0.95
LEAST_UNITS = 6
"""With fewer, chance alone puts all of them on one side more often than the level allows."""

_RESAMPLES, _AT_A_TIME = 4000, 200


class Gain(NamedTuple):
    gain: float
    low: float
    high: float
    """The interval is NaN if there is only one unit to resample."""
    units: int
    grouped: bool


def paired_gain(folds: Sequence[tuple[Scores, Sequence[Scores]]]) -> Gain:
    """Each fold gives the baseline's scores and those of every seed. Seeds are averaged, not resampled.

    Test samples are resampled, or whole groups where there are groups, and all methods get the same draws.
    """
    grouped = any(folds[0][0].groups)
    names = [baseline.groups if grouped else baseline.samples for baseline, _ in folds]
    units = np.unique(np.concatenate(names))
    members = [np.searchsorted(units, of_fold) for of_fold in names]

    def gains(draws: np.ndarray) -> np.ndarray:
        """`draws` is (resamples, units). A fold counts by how much of it was drawn."""
        total, mass = np.zeros((2, len(draws)))
        for (baseline, seeds), rows in zip(folds, members, strict=True):
            weights = draws[:, rows]
            evolved = np.mean([_weighted_f1(s, weights) for s in seeds], axis=0)
            total += weights.mean(axis=1) * (evolved - _weighted_f1(baseline, weights))
            mass += weights.mean(axis=1)
        return total / mass

    count, rng = len(units), np.random.default_rng(0)
    observed = float(gains(np.ones((1, count)))[0])
    if count < 2:
        return Gain(observed, np.nan, np.nan, count, grouped)
    draws = (
        rng.multinomial(count, np.full(count, 1 / count), _AT_A_TIME) for _ in range(_RESAMPLES // _AT_A_TIME)
    )
    resampled = np.concatenate([gains(some.astype(float)) for some in draws])
    # With few units, a bootstrap interval is too narrow. We widen it by the ratio of Student's t to the
    # normal quantile.
    tail = special.ndtr(np.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return Gain(observed, float(low), float(high), count, grouped)


def _weighted_f1(scores: Scores, weights: np.ndarray) -> np.ndarray:
    classes = np.unique(scores.truth)
    is_true, is_claimed = (labels[:, None] == classes for labels in (scores.truth, scores.predicted))
    actual, claimed, hits = (
        weights @ sparse.csr_array(m) for m in (is_true, is_claimed, is_true & is_claimed)
    )
    f1s = 2 * hits / np.maximum(actual + claimed, 1)
    return f1s.sum(axis=1) / np.maximum((actual > 0).sum(axis=1), 1)
