"""Traces the score of a linear model back through its formulas, to the counts and residuals of one sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evoweight.methods.method import LinearPart
from evoweight.weighting.cooccurrence import whiten
from evoweight.weighting.counts import dense
from evoweight.weighting.formula import Formula
from evoweight.weighting.pyramid import RELATIONS
from evoweight.weighting.scope import Scope, planes_of
from evoweight.weighting.terminals import ALL_RESIDUALS, RESIDUALS, planes_in
from evoweight.weighting.weigher import Weigher

_MIXING_CELLS = {"whole", *RELATIONS}
_MIXING_WORDS = {"whiten", "KIN"}


def mixes(part: LinearPart) -> bool:
    """Whether a term's weight depends on other terms' descriptors, beyond a common scale."""
    nodes = (node for formula in part.weigher.parts for node in _before_whitening(formula)[0].nodes)
    return not {*_MIXING_WORDS, *RELATIONS}.isdisjoint(nodes)


def _before_whitening(formula: Formula) -> tuple[Formula, int]:
    """The formula without the `whiten`s that end it, and their number. Only a factor may follow them."""
    times = next(at for at, node in enumerate(formula.unscaled.nodes) if node != "whiten")
    nodes = list(formula.nodes)
    for _ in range(times):
        nodes.remove("whiten")
    return Formula(tuple(nodes)), times


def worth_of(part: LinearPart, row: Any, direction: np.ndarray) -> np.ndarray:
    """What a unit of each of the row's values adds to a weighted sum of scores."""
    weigher, layout = part.weigher, part.weigher.layout
    shape = (-1, layout.cells, layout.words)
    raw = dense(row).reshape(shape)
    scale = abs(weigher.transform(row)).max() / (abs(_weighted(weigher, raw, *weigher.parts)).max() or 1)
    ends = np.cumsum([planes_of(formula, layout) for formula in weigher.parts])
    of_formulas = np.split(scale * (part.weights @ direction).reshape(shape), ends[:-1])
    worth = np.zeros_like(raw)
    for formula, weights in zip(weigher.parts, of_formulas, strict=True):
        # Whitening hands one word's value to others. It is symmetric, so we whiten the weights in its
        # place, and each word keeps the credit for what it caused.
        inner, times = _before_whitening(formula)
        for _ in range(times):
            weights = whiten(weights, weigher.statistics["shared_directions"])
        for source, lost in _lost_with_each_source(weigher, raw, inner):
            added, values = weights * lost, raw[source]
            if len(added) > len(values):
                added = added.sum(axis=0, keepdims=True)
            if {*inner.nodes} & _MIXING_CELLS:
                added, values = (of_cells.sum(axis=1, keepdims=True) for of_cells in (added, values))
            worth[source] += np.divide(added, values, out=np.zeros_like(values), where=abs(values) > 1e-6)
    return worth


def _lost_with_each_source(
    weigher: Weigher, raw: np.ndarray, formula: Formula
) -> Iterator[tuple[slice, np.ndarray]]:
    """Takes away the residuals, then the soft counts, then the counts, and yields what goes with each.

    So in `RES + SOFT`, a residual near zero does not get the credit for its word's count.
    """
    planes, left = planes_in(weigher.layout), raw.copy()
    before = _weighted(weigher, left, formula)
    for source in (*(planes[n] for n in (ALL_RESIDUALS, *RESIDUALS, "SOFT") if n in formula.nodes), slice(1)):
        left[source] = 0
        after = _weighted(weigher, left, formula)
        yield source, before - after
        before = after


def _weighted(weigher: Weigher, raw: np.ndarray, *formulas: Formula) -> np.ndarray:
    """As (planes, cells, words), and not normalised."""
    weights = Scope(raw.reshape(1, -1), weigher.statistics, weigher.layout).weights(*formulas)
    return np.nan_to_num(weights, posinf=0, neginf=0).reshape(-1, *raw.shape[1:])
