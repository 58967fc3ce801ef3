"""Measures with 95% intervals that take each group, or else each sample, as one observation.

The jackknife gives a measure's variance, and that gives the number of independent samples that the test rows
are worth. Wilson's interval for so many stays honest near 0 and 100%, where a bootstrap's shrinks to nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from evoweight.evaluation.bootstrap import LEVEL
from evoweight.evaluation.scores import Scores

_MOST_WORTH_OF_A_UNIT = 30
OVERALL = ("macro_f1", "accuracy", "balanced_accuracy", "mcc", "auc")
OF_A_CLASS = ("sensitivity", "specificity", "precision", "f1", "auc")


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """NaN if there is only one group."""


class Jackknife:
    """Tallies of test rows. Each array has a first row for all of them, and then one without each unit."""

    def __init__(self, found: Scores) -> None:
        self.grouped, self._found = any(found.groups), found
        self._unit = np.unique(found.groups if self.grouped else found.samples, return_inverse=True)[1]
        self.units = int(self._unit.max()) + 1
        self.classes = np.union1d(found.classes, found.truth)
        is_true, is_claimed = (labels[:, None] == self.classes for labels in (found.truth, found.predicted))
        self._is_true = is_true
        self.actual, self.claimed, self.hits = map(self._sums, (is_true, is_claimed, is_true & is_claimed))
        self.total = self.actual.sum(axis=1, keepdims=True)

    def _sums(self, of_samples: np.ndarray) -> np.ndarray:
        of_units = np.zeros((1 + self.units, *of_samples.shape[1:]))
        np.add.at(of_units, 1 + self._unit, of_samples.astype(float))
        return of_units.sum(axis=0) - of_units

    def aucs(self) -> np.ndarray:
        """A class that training never saw has no scores, and ranks no better than chance."""
        columns, wins = dict(zip(self._found.classes, self._found.scores.T, strict=True)), []
        for label, is_positive in zip(self.classes, self._is_true.T, strict=True):
            ranks = np.unique(columns.get(label, np.zeros(len(is_positive))), return_inverse=True)[1]
            # A pair within one unit must not be taken out twice.
            within = _wins(ranks, is_positive, self._unit * len(ranks))
            won = _wins(ranks, is_positive, np.zeros_like(ranks))
            lost = np.bincount(self._unit, won - within / 2, self.units)
            wins.append(won.sum() / 2 - np.append(0, lost))
        return _share(np.column_stack(wins), self.actual * (self.total - self.actual))

    def overall(self) -> dict[str, np.ndarray]:
        actual, claimed, hits, total = self.actual, self.claimed, self.hits, self.total[:, 0]
        spreads = [total**2 - np.square(counts).sum(axis=1) for counts in (actual, claimed)]
        covariance = hits.sum(axis=1) * total - (actual * claimed).sum(axis=1)
        mcc = np.where(spreads[1] > 0, _share(covariance, np.sqrt(spreads[0] * spreads[1])), 0)
        return {
            "macro_f1": _mean(np.where(actual > 0, _share(2 * hits, actual + claimed), np.nan)),
            "accuracy": _share(hits.sum(axis=1), total),
            "balanced_accuracy": _mean(_share(hits, actual)),
            "mcc": np.where(spreads[0] > 0, mcc, np.nan),
            "auc": _mean(self.aucs()),
        }


def _wins(ranks: np.ndarray, is_positive: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each sample, how many of its pairs the positive one wins. Pairs have equal offsets."""
    keys, won = offsets + ranks, np.zeros(len(ranks))
    for side in (is_positive, ~is_positive):
        others = np.sort(keys[~side])
        below = sum(np.searchsorted(others, keys[side], end) for end in ("left", "right")) / 2
        first, last = (np.searchsorted(others, offsets[side] + shift) for shift in (0, len(ranks)))
        won[side] = below - first if side is is_positive else last - below
    return won


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _mean(values: np.ndarray, weights: np.ndarray | float = 1) -> np.ndarray:
    """The weighted mean along the rows, leaving out NaN."""
    return _share(np.nansum(values * weights, axis=1), (~np.isnan(values) * weights).sum(axis=1))


def overall(folds: Sequence[Sequence[Scores]]) -> dict[str, Estimate]:
    """Each fold gives the scores of its seeds. A value is the mean over both, as in the table of scores."""
    knives = [[Jackknife(seed) for seed in seeds] for seeds in folds]
    measured = [[knife.overall() for knife in seeds] for seeds in knives]
    firsts = [seeds[0] for seeds in knives]
    # A fold counts by how much of it is left, and so not at all without its only group.
    left = _side_by_side([knife.total[:, 0] / knife.total[0, 0] for knife in firsts])
    samples, units = sum(knife.total[0, 0] for knife in firsts), len(left) - 1
    fewest = sum(min(filter(None, map(_units_in, knife.actual.T))) for knife in firsts)
    estimates = {}
    for name in OVERALL:
        values = _mean(_side_by_side([np.mean([m[name] for m in seeds], axis=0) for seeds in measured]), left)
        if name == "mcc":
            estimates[name] = Estimate(*(2 * end - 1 for end in _wilson((values + 1) / 2, np.inf, units)))
        else:
            estimates[name] = (
                _of_auc(values, units, fewest) if name == "auc" else _wilson(values, samples, units)
            )
    return estimates


def _side_by_side(folds: Sequence[np.ndarray]) -> np.ndarray:
    """A column a fold, and a row for every fold's units. Leaving out a unit changes only its own fold."""
    joined, start = np.tile([own[0] for own in folds], (1 + sum(len(own) - 1 for own in folds), 1)), 1
    for at, own in enumerate(folds):
        joined[start : start + len(own) - 1, at], start = own[1:], start + len(own) - 1
    return joined


def by_class(found: Scores) -> dict[str, dict[str, Estimate]]:
    knife = Jackknife(found)
    actual, claimed, hits, others = knife.actual, knife.claimed, knife.hits, knife.total - knife.actual
    # F1 follows from the share of hits among the samples that are of the class or are taken for it.
    shares = {
        "sensitivity": (hits, actual),
        "specificity": (others - claimed + hits, others),
        "precision": (hits, claimed),
        "f1": (hits, actual + claimed - hits),
    }

    estimates = {}
    for at, (label, aucs) in enumerate(zip(knife.classes, knife.aucs().T, strict=True)):
        own = {
            name: _wilson(
                _share(part[:, at], whole[:, at]), whole[0, at], _units_in(whole[:, at]), knife.grouped
            )
            for name, (part, whole) in shares.items()
        }
        own["f1"] = Estimate(*(2 * end / (1 + end) for end in own["f1"]))
        fewer = min(_units_in(actual[:, at]), _units_in(others[:, at]))
        estimates[str(label)] = own | {"auc": _of_auc(aucs, fewer, fewer)}
    return estimates


def _units_in(counts: np.ndarray) -> int:
    return int((counts[1:] < counts[0]).sum())


def _variance(values: np.ndarray) -> float:
    """It is 0 where the rows leave no doubt, or say nothing of it."""
    others = values[1:][~np.isnan(values[1:])]
    variance = (len(others) - 1) * others.var() if len(others) and 0 < values[0] < 1 else 0
    return float(variance) if variance > 1e-14 else 0


def _wilson(values: np.ndarray, samples: float, units: int, is_estimated: bool = True) -> Estimate:
    """Wilson's interval, from a share and its jackknife, which rest on so many samples in so many units.

    Unless `is_estimated`, it is a plain share of independent samples.
    """
    share, worth, quantile = float(values[0]), samples, special.ndtri((1 + LEVEL) / 2)
    if np.isnan(share) or (is_estimated and units < 2):
        return Estimate(share, np.nan, np.nan)
    if is_estimated and (variance := _variance(values)):
        worth, quantile = (
            min(share * (1 - share) / variance, samples),
            special.stdtrit(units - 1, (1 + LEVEL) / 2),
        )
    elif is_estimated:
        worth = units
    added = quantile**2 / worth
    centre, half = share + added / 2, np.sqrt(added * share * (1 - share) + added**2 / 4)
    return Estimate(share, *(float(np.clip((centre + side) / (1 + added), 0, 1)) for side in (-half, half)))


def _of_auc(values: np.ndarray, units: int, fewest: int) -> Estimate:
    """Near 1, an AUC is more skewed than a share is, so its interval is drawn on the scale of log odds.

    Very near 1, that scale has no bound. But an AUC is at least as certain as a share of the `fewest` units
    that a class has.
    """
    if units < 2 or not (variance := _variance(values)):
        return _wilson(values, units, units)
    auc = float(values[0])
    # The few samples that are ranked far too low make most of the variance, and may not have been met yet.
    variance = max(variance, auc * (1 - auc) / (_MOST_WORTH_OF_A_UNIT * units))
    half = special.stdtrit(units - 1, (1 + LEVEL) / 2) * variance**0.5 / (auc * (1 - auc))
    low, high = (float(special.expit(special.logit(auc) + side)) for side in (-half, half))
    return Estimate(auc, max(low, _wilson(values, fewest, fewest, is_estimated=False).low), high)
