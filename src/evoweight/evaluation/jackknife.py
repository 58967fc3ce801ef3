"""Measures of all test rows, and of the rows that are left without each group, or else each sample."""

from collections.abc import Sequence

import numpy as np

from evoweight.evaluation.metrics import mean_of_known, of_tallies, share_of
from evoweight.evaluation.scores import Scores


class Jackknife:
    """Tallies of test rows. Each array has a first row for all of them, and then one without each unit."""

    def __init__(self, scores: Scores) -> None:
        self.grouped, self._scores = scores.is_grouped, scores
        self._unit = np.unique(scores.groups if self.grouped else scores.samples, return_inverse=True)[1]
        self.units = int(self._unit.max()) + 1
        self.classes = np.union1d(scores.classes, scores.truth)
        self._truth, predicted = np.searchsorted(self.classes, [scores.truth, scores.predicted])
        self.actual, self.claimed = self._tally(self._truth), self._tally(predicted)
        self.hits = self._tally(self._truth, self._truth == predicted)
        self.total = self.actual.sum(axis=1, keepdims=True)

    def _tally(self, labels: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        shape = 1 + self.units, len(self.classes)
        cells = (1 + self._unit) * shape[1] + labels
        of_units = np.bincount(cells, counts, shape[0] * shape[1]).reshape(shape).astype(float)
        return of_units.sum(axis=0) - of_units

    def aucs(self) -> np.ndarray:
        """A class that training never saw has no scores, and ranks no better than chance."""
        columns, wins = dict(zip(self._scores.classes, self._scores.scores.T, strict=True)), []
        for at, label in enumerate(self.classes):
            is_positive = self._truth == at
            ranks = np.unique(columns.get(label, np.zeros(len(is_positive))), return_inverse=True)[1]
            # A pair within one unit must not be taken out twice.
            within = _wins(ranks, is_positive, self._unit * len(ranks)) if self.grouped else 0
            won = _wins(ranks, is_positive, np.zeros_like(ranks))
            lost = np.bincount(self._unit, won - within / 2, self.units)
            wins.append(won.sum() / 2 - np.append(0, lost))
        return share_of(np.column_stack(wins), self.actual * (self.total - self.actual))

    def overall(self) -> dict[str, np.ndarray]:
        return of_tallies(self.actual, self.claimed, self.hits) | {"auc": mean_of_known(self.aucs())}


def _wins(ranks: np.ndarray, is_positive: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each sample, how many of its pairs the positive one wins. Pairs have equal offsets."""
    keys, won = offsets + ranks, np.zeros(len(ranks))
    for side in (is_positive, ~is_positive):
        others = np.sort(keys[~side])
        below = sum(np.searchsorted(others, keys[side], end) for end in ("left", "right")) / 2
        first, last = (np.searchsorted(others, offsets[side] + shift) for shift in (0, len(ranks)))
        won[side] = below - first if side is is_positive else last - below
    return won


def over_folds(folds: Sequence[np.ndarray], knives: Sequence[Jackknife]) -> np.ndarray:
    """The jackknife of a mean over folds, from that of each. Leaving out a unit changes only its own fold.

    A fold counts by how much of it is left, and so not at all without its only group.
    """
    weights = [
        ~np.isnan(values) * knife.total[:, 0] / knife.total[0, 0]
        for values, knife in zip(folds, knives, strict=True)
    ]

    def summed(terms: Sequence[np.ndarray]) -> np.ndarray:
        changes = np.concatenate([[0], *(of_fold[1:] - of_fold[0] for of_fold in terms)])
        return sum(of_fold[0] for of_fold in terms) + changes

    weighted = [np.nan_to_num(values) * weight for values, weight in zip(folds, weights, strict=True)]
    return share_of(summed(weighted), summed(weights))


def units_in(counts: np.ndarray) -> np.ndarray:
    """How many units add to a tally."""
    return (counts[1:] < counts[0]).sum(axis=0)


def variance_of(values: np.ndarray) -> float:
    """It is 0 where the rows leave no doubt, or say nothing of it."""
    others = values[1:][~np.isnan(values[1:])]
    variance = (len(others) - 1) * others.var() if len(others) else 0
    return float(variance) if variance > 1e-14 else 0


def bias_of(values: np.ndarray) -> float:
    others = values[1:][~np.isnan(values[1:])]
    return float((len(others) - 1) * (others.mean() - values[0])) if len(others) else 0
