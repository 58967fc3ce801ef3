"""A paired bootstrap of the gain of one method over another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from evoweight.evaluation.metrics import share_of
from evoweight.evaluation.scores import Scores

LEVEL = 0.95
LEAST_UNITS = 6
"""With fewer, chance alone puts all of them on one side more often than the level allows."""

_RESAMPLES, _AT_A_TIME = 4000, 200

Statistic = Callable[[Scores, np.ndarray], np.ndarray]
"""A measure for each draw, from the weights of the rows as (draws, rows)."""
Pairs = Sequence[tuple[Sequence[Scores], Sequence[Scores]]]


class Gain(NamedTuple):
    gain: float
    low: float
    high: float
    """The interval is NaN if there is only one unit to resample."""
    units: int
    grouped: bool


def units_of(folds: Sequence[Scores]) -> tuple[int, list[np.ndarray]]:
    """How many groups, or else samples, are tested, and for each fold the numbers of its rows' units."""
    grouped = any(tested.is_grouped for tested in folds)
    names = [tested.groups if grouped else tested.samples for tested in folds]
    units = np.unique(np.concatenate(names))
    return len(units), [np.searchsorted(units, of_fold) for of_fold in names]


def over_drawn_folds(
    folds: Sequence[Sequence[Scores]], members: Sequence[np.ndarray], draws: np.ndarray, statistic: Statistic
) -> np.ndarray:
    """The mean over folds and seeds. `draws` is (draws, units). A fold counts by how much of it was drawn."""
    total, mass = np.zeros((2, len(draws)))
    for seeds, rows in zip(folds, members, strict=True):
        weights = draws[:, rows]
        values = np.mean([statistic(tested, weights) for tested in seeds], axis=0)
        total += weights.mean(axis=1) * np.nan_to_num(values)
        mass += weights.mean(axis=1) * ~np.isnan(values)
    return share_of(total, mass)


def paired_gain(folds: Pairs, statistic: Statistic | None = None) -> Gain:
    """Each fold gives the scores of the rival's seeds and of the method's. One without a search has one.

    Test samples are resampled, or whole groups where there are groups, and all methods get the same draws.
    The spread between seeds then widens the interval. Without a `statistic`, the gain is in macro-F1.
    """
    unseen, statistic = 0 if statistic else _margin_of_unseen(folds), statistic or _weighted_f1
    rivals, ours = zip(*folds, strict=True)
    count, members = units_of([seeds[0] for seeds in rivals])
    grouped, rng = any(seeds[0].is_grouped for seeds in rivals), np.random.default_rng(0)

    def gains(draws: np.ndarray) -> np.ndarray:
        return np.subtract(*(over_drawn_folds(side, members, draws, statistic) for side in (ours, rivals)))

    observed = float(gains(np.ones((1, count)))[0])
    if count < 2 or np.isnan(observed):
        return Gain(observed, np.nan, np.nan, count, grouped)
    draws = (
        rng.multinomial(count, np.full(count, 1 / count), _AT_A_TIME) for _ in range(_RESAMPLES // _AT_A_TIME)
    )
    resampled = np.concatenate([gains(some.astype(float)) for some in draws])
    # With few units, a bootstrap interval is too narrow. We widen it by the ratio of Student's t to the
    # normal quantile.
    tail = special.ndtr(np.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 - LEVEL) / 2))
    low, high = np.nanquantile(resampled, [tail, 1 - tail])
    below, above = np.hypot(
        [observed - low, high - observed], np.hypot(_margin_of_seeds(folds, statistic), unseen)
    )
    return Gain(observed, observed - float(below), observed + float(above), count, grouped)


def _margin_of_unseen(folds: Pairs) -> float:
    """No resampling shows disagreements that the test rows happen to lack.

    As Agresti and Min do, we assume half a sample in favour of each method, unless both are the same model.
    """
    if all(np.allclose(ours.scores, rivals[0].scores) for rivals, seeds in folds for ours in seeds):
        return 0
    sizes = np.unique(np.concatenate([seeds[0].truth for _, seeds in folds]), return_counts=True)[1]
    # An error lowers the F1 of the sample's class, and that of the class that it is taken for.
    effects = (1 / sizes + 1 / sizes.mean()) / (2 * len(sizes))
    return float(special.ndtri((1 + LEVEL) / 2) * np.sqrt(np.mean(effects**2)))


def _margin_of_seeds(folds: Pairs, statistic: Statistic) -> float:
    """Half of Welch's interval for the gain, if only the seeds were drawn anew."""
    searches = [seeds for sides in folds for seeds in sides if len(seeds) > 1]
    values = [[statistic(s, np.ones((1, len(s.truth))))[0] for s in seeds] for seeds in searches]
    variances = np.nan_to_num([np.var(seeds, ddof=1) / len(seeds) for seeds in values]) / len(folds) ** 2
    if variances.sum() < 1e-20:
        return 0
    freedom = variances.sum() ** 2 / (variances**2 / [len(seeds) - 1 for seeds in values]).sum()
    return float(special.stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variances.sum()))


def _weighted_f1(scores: Scores, weights: np.ndarray) -> np.ndarray:
    classes = np.unique(scores.truth)
    is_true, is_claimed = (labels[:, None] == classes for labels in (scores.truth, scores.predicted))
    actual, claimed, hits = (
        weights @ sparse.csr_array(m) for m in (is_true, is_claimed, is_true & is_claimed)
    )
    f1s = 2 * hits / np.maximum(actual + claimed, 1)
    return f1s.sum(axis=1) / np.maximum((actual > 0).sum(axis=1), 1)
