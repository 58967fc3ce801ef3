"""The language's terminals, and what must be learned from training rows before a symbol can be used."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoweight.weighting.cooccurrence import mean_of_kin
from evoweight.weighting.pyramid import cell_areas
from evoweight.weighting.statistics import SUPERVISED, UNSUPERVISED


@dataclass(frozen=True)
class Derived:
    """A terminal that is computed from a `Scope`; the others are statistics, looked up as they are."""

    compute: Callable[[Any], np.ndarray]
    statistics: tuple[str, ...] = ()


DERIVED = {
    "TF": Derived(lambda s: s.counts),
    "TFIDF": Derived(lambda s: s.counts * s.terminal("IDF"), ("IDF",)),
    "TFRF": Derived(lambda s: s.counts * s.terminal("RF"), ("RF",)),
    "LEN": Derived(lambda s: s.counts.sum(axis=(1, 2), keepdims=True)),
    "KIN": Derived(lambda s: mean_of_kin(s.counts, s.statistics["kin"]), ("kin",)),
    "AREA": Derived(lambda s: cell_areas(s.layout)[None, :, None]),
}

TERMINALS = (*DERIVED, *UNSUPERVISED, *SUPERVISED)

# W1 to W22 in Table 2 of Escalante et al.
PAPER_TERMINALS = (
    *("N", "V", "CHI", "IG", "TFIDF", "TF", "FGT", "TP", "FP", "TN", "FN"),
    *("ACC", "ACCBAL", "BNS", "DF", "F1", "ODDS", "POWER", "PR", "MAXTF", "RF", "TFRF"),
)
PAPER_ALIASES = {f"W{number}": name for number, name in enumerate(PAPER_TERMINALS, 1)}

_STATISTICS_OF = {
    **{name: (name,) for name in (*UNSUPERVISED, *SUPERVISED)},
    **{name: terminal.statistics for name, terminal in DERIVED.items()},
    "whiten": ("shared_directions",),
}


def statistics_for(symbols: Iterable[str | float]) -> set[str]:
    return {statistic for symbol in symbols for statistic in _STATISTICS_OF.get(str(symbol), ())}


def needs_labels(symbols: Iterable[str | float]) -> bool:
    return not statistics_for(symbols).isdisjoint(SUPERVISED)


def depends_on_sample(symbols: Iterable[str | float]) -> bool:
    return any(symbol in DERIVED and symbol != "AREA" for symbol in symbols)
