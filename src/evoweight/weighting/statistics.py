"""Terminals that are learned from training rows: a number, or one number a term.

For one class against the rest, `TP` and `FP` count the rows that hold the term inside and outside the class.
`FN` and `TN` count those that lack it. P and Q are the sizes of the class and of the rest, tpr is TP / P, and
fpr is FP / Q. The key `class_reduction` makes one value of those of all classes.

- `CHI`: N (TP TN - FP FN)^2 / (P Q (TP + FP)(FN + TN)), or 0
- `IG` is in bits
- `ACC`: (TP + TN) / N
- `ACCBAL`: |tpr - fpr|
- `BNS`: |z(tpr) - z(fpr)|, with the rates clipped to 0.0005 and 0.9995
- `F1`: 2 TP / (P + TP + FP)
- `ODDS`: TP TN / (FP FN), where a 0 in the denominator counts as 1
- `POWER`: (1 - fpr)^5 - (1 - tpr)^5
- `PR`: tpr / fpr, where an fpr of 0 counts as 1e-8
- `PR1`: the same, but an FP of 0 counts as 1. The `paper` search uses it in place of `PR`
- `RF`: log2(2 + TP / max(1, FP))
- `IDF`: ln(N / DF), or 0 if DF is 0
- `IGM`: with the classes' tpr sorted downwards, the first over the sum of rank times tpr
"""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
import scipy

from evoweight.data.layout import Layout
from evoweight.support.errors import InputError
from evoweight.weighting.cooccurrence import learn_kin, learn_shared_directions
from evoweight.weighting.counts import Counts, dense, row_slices

Array = np.ndarray

_BNS_CLIP, _ROUNDING = 0.0005, 1e-6
_LEAST_FALSE_POSITIVE_RATE = 1e-8


class Tallies:
    """Tallies of the training rows. `tp`, `fp`, `fn` and `tn` are by presence, one row a class."""

    def __init__(self, counts: Counts, labels: Array | None) -> None:
        self.counts = counts
        self.n, self.terms = counts.shape
        self._classes = np.zeros(self.n, int) if labels is None else np.unique(labels, return_inverse=True)[1]
        self.positives = np.bincount(self._classes)[:, None].astype(float)
        self.negatives = self.n - self.positives

    @cached_property
    def _tallies(self) -> tuple[Array, Array, Array]:
        tp, totals, peaks = np.zeros((len(self.positives), self.terms)), *np.zeros((2, self.terms))
        for rows in row_slices(self.counts.shape):
            block = dense(self.counts[rows])
            for label, present in zip(self._classes[rows], block > 0, strict=True):
                tp[label] += present
            totals += block.sum(axis=0)
            np.maximum(peaks, block.max(axis=0), out=peaks)
        return tp, totals, peaks

    tp = property(lambda self: self._tallies[0])
    totals = property(lambda self: self._tallies[1])
    peaks = property(lambda self: self._tallies[2])
    df = cached_property(lambda self: self.tp.sum(axis=0))
    fp = property(lambda self: self.df - self.tp)
    fn = property(lambda self: self.positives - self.tp)
    tn = property(lambda self: self.negatives - self.fp)
    tpr = property(lambda self: self.tp / self.positives)
    fpr = property(lambda self: _ratio(self.fp, self.negatives))


def _ratio(a: Array, b: Array) -> Array:
    """a / b, and 0 where b is 0."""
    return np.where(b == 0, 0, a / np.where(b == 0, 1, b))


def _bits(a: Array, b: Array) -> Array:
    """The entropy of a two-way split, times its size."""
    of_a, of_b = (-part * np.log2(np.where(part > 0, _ratio(part, a + b), 1)) for part in (a, b))
    return of_a + of_b


def _chi_squared(t: Tallies) -> Array:
    return _ratio(t.n * (t.tp * t.tn - t.fp * t.fn) ** 2, t.positives * t.negatives * t.df * (t.n - t.df))


def _information_gain(t: Tallies) -> Array:
    return np.maximum(_bits(t.positives, t.negatives) - _bits(t.tp, t.fp) - _bits(t.fn, t.tn), 0) / t.n


def _bi_normal_separation(t: Tallies) -> Array:
    tpr, fpr = (scipy.special.ndtri(np.clip(rate, _BNS_CLIP, 1 - _BNS_CLIP)) for rate in (t.tpr, t.fpr))
    return np.abs(tpr - fpr)


def _inverse_gravity_moment(t: Tallies) -> Array:
    ranked = -np.sort(-t.tpr, axis=0)
    return _ratio(ranked[0], (np.arange(1, len(ranked) + 1)[:, None] * ranked).sum(axis=0))


UNSUPERVISED: dict[str, Callable[[Tallies], Array | float]] = {
    "N": lambda t: t.n,
    "V": lambda t: t.terms,
    "AVGLEN": lambda t: t.totals.sum() / t.n,
    "FGT": lambda t: t.totals,
    "DF": lambda t: t.df,
    "MAXTF": lambda t: t.peaks,
    "IDF": lambda t: np.log(t.n / np.where(t.df == 0, t.n, t.df)),
}

# Those that give one row a class are reduced to one value a term.
SUPERVISED: dict[str, Callable[[Tallies], Array]] = {
    "CHI": _chi_squared,
    "IG": _information_gain,
    "TP": lambda t: t.tp,
    "FP": lambda t: t.fp,
    "TN": lambda t: t.tn,
    "FN": lambda t: t.fn,
    "ACC": lambda t: (t.tp + t.tn) / t.n,
    "ACCBAL": lambda t: np.abs(t.tpr - t.fpr),
    "BNS": _bi_normal_separation,
    "F1": lambda t: 2 * t.tp / (t.positives + t.df),
    "ODDS": lambda t: t.tp * t.tn / (np.maximum(t.fp, 1) * np.maximum(t.fn, 1)),
    "POWER": lambda t: (1 - t.fpr) ** 5 - (1 - t.tpr) ** 5,
    "PR": lambda t: t.tpr / np.where(t.fp == 0, _LEAST_FALSE_POSITIVE_RATE, t.fpr),
    "PR1": lambda t: t.tpr / np.where(t.fp == 0, 1 / np.maximum(t.negatives, 1), t.fpr),
    "RF": lambda t: np.log2(2 + t.tp / np.maximum(t.fp, 1)),
    "IGM": _inverse_gravity_moment,
}


def frequency_ranks(counts: Counts, layout: Layout) -> Array:
    """1 for the term with the highest total count. Ties go to the earlier term."""
    return 1 + np.argsort(np.argsort(-Tallies(counts, None).totals, kind="stable"))


def moments(counts: Counts, layout: Layout) -> Array:
    """Each term's mean and standard deviation. One that is mere rounding counts as 0."""
    blocks = list(row_slices(counts.shape))
    means = sum(dense(counts[rows]).sum(axis=0) for rows in blocks) / counts.shape[0]
    deviations = np.sqrt(
        sum(np.square(dense(counts[rows]) - means).sum(axis=0) for rows in blocks) / counts.shape[0]
    )
    return np.array([means, np.where(deviations > _ROUNDING * (1 + abs(means)), deviations, 0)])


_OF_WORDS = {
    "moments": moments,
    "kin": learn_kin,
    "shared_directions": learn_shared_directions,
    "rank": frequency_ranks,
}


def learn_statistics(
    names: Collection[str], counts: Counts, labels: Array | None, class_reduction: str, layout: Layout
) -> dict[str, Array]:
    """The named statistics. The reduction `paper` takes the mean for RF and the maximum for the rest."""
    tallies = Tallies(counts, labels)
    learned = {name: learn(counts, layout) for name, learn in _OF_WORDS.items() if name in names}
    for name in sorted(set(names) - set(learned)):
        if name in SUPERVISED and labels is None:
            raise InputError(f"the terminal {name} is learned from labels, and requires y to be passed")
        values = np.asarray((UNSUPERVISED | SUPERVISED)[name](tallies), np.float64)
        if values.ndim == 2:
            averaged = class_reduction == "mean" or (class_reduction == "paper" and name == "RF")
            values = values.mean(axis=0) if averaged else values.max(axis=0)
        learned[name] = values
    return learned
