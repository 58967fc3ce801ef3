"""Measures with 95% intervals that take each group, or else each sample, as one observation.

They are score intervals, as Wilson's is. Those stay honest near 0 and 100%, where a bootstrap's shrinks to
nothing. The jackknife gives the design effect: how many test rows are worth one independent sample.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from evoweight.evaluation.bootstrap import LEVEL
from evoweight.evaluation.confusion_limits import Confusion
from evoweight.evaluation.jackknife import Jackknife, bias_of, over_folds, units_in, variance_of
from evoweight.evaluation.metrics import share_of
from evoweight.evaluation.scores import Scores

OVERALL = ("macro_f1", "accuracy", "balanced_accuracy", "mcc", "auc")
OF_A_CLASS = ("sensitivity", "specificity", "precision", "f1", "auc")

_OVER_CLASSES = ("macro_f1", "balanced_accuracy", "mcc")
_FEW_UNITS, _FEW_ERRORS = 10, 3.5
_UNSEEN_GROUPS = 0.1
"""Few errors say little of how errors cluster, so this much of a wholly wrong group is assumed."""
_UNSEEN_OUTLIERS, _UNSEEN_OUTLYING_GROUPS = 0.75, 0.02
"""For an AUC, so many samples or groups that are ranked at random are assumed."""
_TINY = 1e-9


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """NaN if there is only one group."""


def overall(folds: Sequence[Sequence[Scores]]) -> dict[str, Estimate]:
    """Each fold gives the scores of its seeds. A value is the mean over both, as in the table of scores."""
    knives = [[Jackknife(seed) for seed in seeds] for seeds in folds]
    measured = [[knife.overall() for knife in seeds] for seeds in knives]
    firsts = [seeds[0] for seeds in knives]
    classes = np.unique(np.concatenate([knife.classes for seeds in knives for knife in seeds]))
    confusion, of_classes = Confusion(folds, classes), np.zeros(len(classes))
    for knife in firsts:
        of_classes[np.searchsorted(classes, knife.classes)] += units_in(knife.actual)
    units = _Units(
        sum(knife.units for knife in firsts), of_classes, sum(knife.total[0, 0] for knife in firsts)
    )
    estimates = {}
    for name in OVERALL:
        values = over_folds([np.mean([m[name] for m in seeds], axis=0) for seeds in measured], firsts)
        if units.number < 2 or np.isnan(values[0]):
            estimates[name] = Estimate(float(values[0]), np.nan, np.nan)
        elif name == "auc":
            estimates[name] = _of_auc(values, units)
        else:
            estimates[name] = _of_confusion(name, values, confusion, units)
    if units.are_groups and (accuracy := estimates["accuracy"]).low < accuracy.value:
        # A site that fails does so in all its classes at once, so no mean over classes is surer than this.
        for name in _OVER_CLASSES:
            value, low, high = estimates[name]
            estimates[name] = Estimate(value, min(low, value * accuracy.low / accuracy.value), high)
    return estimates


def by_class(scores: Scores) -> dict[str, dict[str, Estimate]]:
    knife = Jackknife(scores)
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
        measures = {
            name: _of_share(part[:, at], whole[:, at], knife.grouped)
            for name, (part, whole) in shares.items()
        }
        measures["f1"] = Estimate(*(2 * end / (1 + end) for end in measures["f1"]))
        sides = np.array([units_in(actual[:, at]), units_in(others[:, at])])
        estimates[str(label)] = measures | {
            "auc": _of_auc(aucs, _Units(knife.units, sides, knife.total[0, 0]))
        }
    return estimates


def share_among(scores: Scores, hits: np.ndarray) -> Estimate:
    """The mean of `hits`, which has a number from 0 to 1 for each row."""
    units = np.unique(scores.groups if scores.is_grouped else scores.samples, return_inverse=True)[1]
    part, whole = (rows.sum() - np.append(0, np.bincount(units, rows)) for rows in (hits, np.ones(len(hits))))
    return _of_share(part, whole, scores.is_grouped)


class _Units(NamedTuple):
    """The groups, or else the samples, that a measure rests on."""

    number: int
    of_classes: np.ndarray
    samples: float

    @property
    def are_groups(self) -> bool:
        return bool(self.samples > self.number)

    @property
    def mean_size(self) -> float:
        return self.samples / self.number

    @property
    def effective(self) -> float:
        """What they are worth to a mean over classes, in which a rare class counts as much as any."""
        sizes = self.of_classes[self.of_classes > 0]
        return min(self.number, float(len(sizes) ** 2 / np.sum(1 / sizes)))


def _quantile(units: float, are_groups: bool) -> float:
    """Student's, where the design effect is estimated. It also errs on the wide side for a few samples."""
    if not are_groups and units >= _FEW_UNITS:
        return float(special.ndtri((1 + LEVEL) / 2))
    return float(special.stdtrit(max(units - are_groups, 1), (1 + LEVEL) / 2))


def _design_effect(variance: float, if_independent: float, effect: float, group_size: float) -> float:
    """`effect` is what one more sample can do to the measure, on the side whose limit is sought."""
    unseen = _UNSEEN_GROUPS * effect**2 + 1e-30
    return max(1, (variance + unseen * group_size) / (if_independent + unseen))


def _least_rate(rate: float, events: float) -> float:
    """A score limit is too bold next to one, two or three events, so Poisson's is taken (Brown et al.)."""
    return rate * special.gammaincinv(events, 1 - LEVEL) / events if 0 < events < _FEW_ERRORS else rate


def _wilson(share: float, samples: float, quantile: float, side: int) -> float:
    added = quantile**2 / samples
    half = np.sqrt(added * share * (1 - share) + added**2 / 4)
    return float(np.clip((share + added / 2 + side * half) / (1 + added), 0, 1))


def _of_share(part: np.ndarray, whole: np.ndarray, are_groups: bool) -> Estimate:
    values, samples, units = share_of(part, whole), whole[0], int(units_in(whole))
    share = float(values[0])
    if np.isnan(share) or (are_groups and units < 2):
        return Estimate(share, np.nan, np.nan)

    def lower_limit(rate: float) -> float:
        worth = samples
        if are_groups:
            variance = rate * (1 - rate) / samples
            worth /= _design_effect(variance_of(values), variance, rate / samples, samples / units)
        return min(_wilson(rate, worth, _quantile(units, are_groups), -1), _least_rate(rate, rate * worth))

    return Estimate(share, lower_limit(share), 1 - lower_limit(1 - share))


def _of_confusion(name: str, values: np.ndarray, confusion: Confusion, units: _Units) -> Estimate:
    value, pooled, effects = float(values[0]), confusion.values[name], confusion.effects(name)
    variance, if_independent = variance_of(values), float(np.sum(confusion.counts * effects**2))
    group_sizes = confusion.counts.sum(axis=1) / np.maximum(units.of_classes, 1)
    quantile = _quantile(units.number if name == "accuracy" else units.effective, units.are_groups)
    limits = []
    for side in (-1, 1):
        of_classes = (side * effects).max(axis=1)
        at = np.argmax(of_classes * group_sizes)
        size = units.mean_size if name == "accuracy" else group_sizes[at]
        design_effect = _design_effect(variance, if_independent, of_classes[at], size)
        limits.append(confusion.limit(name, side, quantile**2 * design_effect))
    errors = (1 - pooled) ** 2 / (design_effect * if_independent + 1e-30)
    low, high = limits[0], max(limits[1], 1 - _least_rate(1 - pooled, errors))
    # Small classes and small folds bias a mean of ratios. The interval reaches as far as that bias may.
    shifts = (0, value - pooled, -bias_of(values) * (name == "macro_f1") - (pooled - value))
    low, high = min(value, low + min(shifts)), max(value, high + max(shifts))
    return Estimate(value, max(low, -1 if name == "mcc" else 0), min(high, 1))


def _of_auc(values: np.ndarray, units: _Units) -> Estimate:
    """Newcombe's score interval. Its model of the variance is scaled to what the jackknife has found."""
    auc = float(values[0])
    if np.isnan(auc) or units.number < 2:
        return Estimate(auc, np.nan, np.nan)
    each_side = units.effective / 2
    # In a mean over more than two classes, a unit is a positive of one class and tells little of the others.
    damping = 2 if np.count_nonzero(units.of_classes) > 2 else 1

    def modelled(value: float) -> float:
        shape = (1 - value) / (2 - value) + value / (1 + value)
        return value * (1 - value) * (1 + (each_side - 1) * shape) / each_side**2 / damping

    # The few samples that are ranked far too low make most of the variance, and may not have been met yet.
    unseen = (
        max(_UNSEEN_OUTLIERS / units.mean_size**2, _UNSEEN_OUTLYING_GROUPS) / units.effective**2 / damping
    )
    scale = (variance_of(values) + unseen) / (modelled(auc) + unseen)
    reach = _quantile(units.effective, units.are_groups) ** 2 * scale

    def limit(end: float) -> float:
        if abs(end - auc) < _TINY:
            return end
        start = auc + np.sign(end - auc) * _TINY / 2
        return float(optimize.brentq(lambda value: (auc - value) ** 2 - reach * modelled(value), start, end))

    return Estimate(auc, limit(0), limit(1))
