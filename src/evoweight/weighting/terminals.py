"""The language's terminals, and what must be learned from training rows before a symbol can be used.

`TFIDF` is TF IDF, and `TFRF` is TF RF. `KIN` is the mean count, in this cell, of the 20 words that correlate
most with this one, or of a tenth of the words if that is fewer. `Z` is TF less its mean over the training
rows, in standard deviations, and at most 4 of them either way.

For the encoders' terminals, n is the number of the sample's descriptors, and g a descriptor's probability of
belonging to the word. p is the word's prior, and z the descriptor's distance from the word's mean, in
standard deviations. Sums run over the cell.

- `SOFT`: the sum of g
- `RES1` of `fisher`: the sum of g z, over n sqrt(p)
- `RES1` of `vlad`: the sum of the differences from the word's centre, over n
- `RES2`: the sum of g (z^2 - 1), over n sqrt(2 p)
- `RES`: `RES1` and `RES2` together. It cannot stand in one formula with either
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from evoweight.data.layout import Layout
from evoweight.weighting.cooccurrence import mean_of_kin
from evoweight.weighting.pyramid import cell_areas
from evoweight.weighting.statistics import SUPERVISED, UNSUPERVISED

_MOST_DEVIATIONS = 4


def _standardised(values: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """A term that never varied in training stays 0."""
    scaled = (values - means) / np.where(deviations > 0, deviations, np.inf)
    return scaled.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


# These are computed from a `Scope`. The other terminals are statistics, looked up as they are.
DERIVED: dict[str, Callable[[Any], np.ndarray]] = {
    "TF": lambda s: s.counts,
    "TFIDF": lambda s: s.counts * s.terminal("IDF"),
    "TFRF": lambda s: s.counts * s.terminal("RF"),
    "LEN": lambda s: s.counts.sum(axis=(1, 2), keepdims=True),
    "KIN": lambda s: mean_of_kin(s.counts, s.statistics["kin"]),
    "Z": lambda s: _standardised(s.counts, *s.statistics["moments"].reshape(2, *s.counts.shape[1:])),
    "AREA": lambda s: cell_areas(s.layout)[None, :, None],
}

RESIDUALS = ("RES1", "RES2")
ALL_RESIDUALS = "RES"
ENCODED = {"SOFT": "soft or fisher", "RES1": "vlad or fisher", "RES2": "fisher", "RES": "vlad or fisher"}
"""Terminals that only some encoders give, with those encoders."""

TERMINALS = (*DERIVED, *ENCODED, *UNSUPERVISED, *SUPERVISED)

# W1 to W22 in Table 2 of Escalante et al.
_TABLE_2 = (
    *("N", "V", "CHI", "IG", "TFIDF", "TF", "FGT", "TP", "FP", "TN", "FN"),
    *("ACC", "ACCBAL", "BNS", "DF", "F1", "ODDS", "POWER", "PR", "MAXTF", "RF", "TFRF"),
)
PAPER_ALIASES = {f"W{number}": name for number, name in enumerate(_TABLE_2, 1)}
# PR is a million on a term that one class alone has. The paper's own formulas show no such size.
PAPER_TERMINALS = tuple("PR1" if name == "PR" else name for name in _TABLE_2)

_STATISTIC_OF = {
    "TFIDF": "IDF",
    "TFRF": "RF",
    "KIN": "kin",
    "Z": "moments",
    "whiten": "shared_directions",
    "frequent": "rank",
}
_STATISTIC_OF |= {name: name for name in (*UNSUPERVISED, *SUPERVISED)}


def statistics_for(symbols: Iterable[str | float]) -> set[str]:
    return {_STATISTIC_OF[str(symbol)] for symbol in symbols if symbol in _STATISTIC_OF}


def planes_in(layout: Layout) -> dict[str, slice]:
    """The encoder's terminals that rows of this layout hold, and where each lies."""
    planes = layout.planes
    if residuals := [at for name, at in planes.items() if name in RESIDUALS]:
        planes[ALL_RESIDUALS] = slice(residuals[0].start, residuals[-1].stop)
    return planes


def lacking(symbols: Iterable[str | float], layout: Layout) -> list[str]:
    """The terminals among them that rows of this layout do not hold."""
    return sorted((ENCODED.keys() - planes_in(layout)).intersection(map(str, symbols)))


def needs_labels(symbols: Iterable[str | float]) -> bool:
    return not statistics_for(symbols).isdisjoint(SUPERVISED)


def depends_on_sample(symbols: Iterable[str | float]) -> bool:
    return any((symbol in DERIVED or symbol in ENCODED) and symbol != "AREA" for symbol in symbols)
