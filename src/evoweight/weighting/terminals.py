"""The language's terminals, and their values on some rows of counts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from evoweight.vocabulary.layout import Layout
from evoweight.weighting.statistics import SUPERVISED, UNSUPERVISED


class TerminalValues:
    """Looks terminals up by name. Each broadcasts against the counts, and is computed once."""

    def __init__(self, counts: np.ndarray, statistics: Mapping[str, np.ndarray], layout: Layout) -> None:
        self.counts, self.layout = counts, layout
        self._known = dict(statistics)

    def __call__(self, name: str) -> np.ndarray:
        if name not in self._known:
            self._known[name] = _FROM_COUNTS[name].compute(self)
        return self._known[name]


@dataclass(frozen=True)
class _FromCounts:
    compute: Callable[[TerminalValues], np.ndarray]
    statistics: tuple[str, ...] = ()


_FROM_COUNTS = {
    "TF": _FromCounts(lambda v: v.counts),
    "TFIDF": _FromCounts(lambda v: v.counts * v("IDF"), ("IDF",)),
    "TFRF": _FromCounts(lambda v: v.counts * v("RF"), ("RF",)),
    "LEN": _FromCounts(lambda v: v.counts.sum(axis=1, keepdims=True)),
}

TERMINALS = (*_FROM_COUNTS, *UNSUPERVISED, *SUPERVISED)

# W1 to W22 in Table 2 of Escalante et al.
PAPER_TERMINALS = (
    *("N", "V", "CHI", "IG", "TFIDF", "TF", "FGT", "TP", "FP", "TN", "FN"),
    *("ACC", "ACCBAL", "BNS", "DF", "F1", "ODDS", "POWER", "PR", "MAXTF", "RF", "TFRF"),
)
PAPER_ALIASES = {f"W{number}": name for number, name in enumerate(PAPER_TERMINALS, 1)}


def statistics_for(terminals: Iterable[str]) -> set[str]:
    """What must be learned from training rows before these terminals can be read."""
    return {
        statistic
        for name in terminals
        for statistic in (_FROM_COUNTS[name].statistics if name in _FROM_COUNTS else (name,))
    }


def needs_labels(terminals: Iterable[str]) -> bool:
    return not statistics_for(terminals).isdisjoint(SUPERVISED)


def depends_on_sample(terminals: Iterable[str]) -> bool:
    return not _FROM_COUNTS.keys().isdisjoint(terminals)
