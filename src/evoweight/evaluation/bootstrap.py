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


def paired_gain(folds: Sequence[tuple[Sequence[Scores], Sequence[Scores]]]) -> Gain:
    """Each fold gives the scores of the rival's seeds and of the method's. One without a search has one.

    Test samples are resampled, or whole groups where there are groups, and all methods get the same draws.
    The spread between seeds then widens the interval.
    """
    grouped = any(rivals[0].is_grouped for rivals, _ in folds)
    names = [rivals[0].groups if grouped else rivals[0].samples for rivals, _ in folds]
    units = np.unique(np.concatenate(names))
    members = [np.searchsorted(units, of_fold) for of_fold in names]

    def gains(draws: np.ndarray) -> np.ndarray:
        """`draws` is (resamples, units). A fold counts by how much of it was drawn."""
        total, mass = np.zeros((2, len(draws)))
        for sides, rows in zip(folds, members, strict=True):
            weights = draws[:, rows]
            theirs, ours = (np.mean([_weighted_f1(s, weights) for s in seeds], axis=0) for seeds in sides)
            total += weights.mean(axis=1) * (ours - theirs)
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
    below, above = np.hypot(
        [observed - low, high - observed], np.hypot(_margin_of_seeds(folds), _margin_of_unseen(folds))
    )
    return Gain(observed, observed - float(below), observed + float(above), count, grouped)


def _margin_of_unseen(folds: Sequence[tuple[Sequence[Scores], Sequence[Scores]]]) -> float:
    """No resampling shows disagreements that the test rows happen to lack.

    As Agresti and Min do, we assume half a sample in favour of each method, unless both are the same model.
    """
    if all(np.allclose(ours.scores, rivals[0].scores) for rivals, seeds in folds for ours in seeds):
        return 0
    sizes = np.unique(np.concatenate([seeds[0].truth for _, seeds in folds]), return_counts=True)[1]
    # An error lowers the F1 of the sample's class, and that of the class that it is taken for.
    effects = (1 / sizes + 1 / sizes.mean()) / (2 * len(sizes))
    return float(special.ndtri((1 + LEVEL) / 2) * np.sqrt(np.mean(effects**2)))


def _margin_of_seeds(folds: Sequence[tuple[Sequence[Scores], Sequence[Scores]]]) -> float:
    """Half of Welch's interval for the gain, if only the seeds were drawn anew."""
    searches = [seeds for sides in folds for seeds in sides if len(seeds) > 1]
    f1s = [[_weighted_f1(s, np.ones((1, len(s.truth))))[0] for s in seeds] for seeds in searches]
    variances = np.array([np.var(own, ddof=1) / len(own) for own in f1s]) / len(folds) ** 2
    if variances.sum() < 1e-20:
        return 0
    freedom = variances.sum() ** 2 / (variances**2 / [len(own) - 1 for own in f1s]).sum()
    return float(special.stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variances.sum()))


def _weighted_f1(scores: Scores, weights: np.ndarray) -> np.ndarray:
    classes = np.unique(scores.truth)
    is_true, is_claimed = (labels[:, None] == classes for labels in (scores.truth, scores.predicted))
    actual, claimed, hits = (
        weights @ sparse.csr_array(m) for m in (is_true, is_claimed, is_true & is_claimed)
    )
    f1s = 2 * hits / np.maximum(actual + claimed, 1)
    return f1s.sum(axis=1) / np.maximum((actual > 0).sum(axis=1), 1)
