"""Evaluates formulas on some rows of counts."""

from collections.abc import Mapping

import numpy as np

from evoweight.data.layout import Layout
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.terminals import ALL_RESIDUALS, DERIVED, RESIDUALS, planes_in

_Subtree = tuple[Node, ...]


class Scope:
    """Values are shaped (rows, cells, words), with length 1 on any axis that they do not vary along.

    Residuals have a further axis in front, for their dimensions.
    Values have the float type of the counts. Overflow leaves them infinite or NaN.
    """

    def __init__(self, counts: np.ndarray, statistics: Mapping[str, np.ndarray], layout: Layout) -> None:
        planes = counts.reshape(len(counts), layout.width // layout.terms, layout.cells, layout.words)
        self.counts, self.statistics, self.layout = planes[:, 0], statistics, layout
        self._terminals: dict[str, np.ndarray] = {}
        start = 1
        for name, size in layout.components:
            own, start = planes[:, start : start + size], start + size
            self._terminals[name] = own.swapaxes(0, 1) if name in RESIDUALS else own[:, 0]
        if size := planes_in(layout).get(ALL_RESIDUALS, 0):
            self._terminals[ALL_RESIDUALS] = planes[:, -size:].swapaxes(0, 1)

    def terminal(self, name: str) -> np.ndarray:
        if name not in self._terminals:
            if name in DERIVED:
                values = DERIVED[name](self)
            else:
                values = self.statistics[name]
                values = values.reshape((1, *self.counts.shape[1:]) if values.ndim else (1, 1, 1))
            self._terminals[name] = values.astype(self.counts.dtype, copy=False)
        return self._terminals[name]

    def values(self, formula: Formula, known: dict[_Subtree, np.ndarray] | None = None) -> np.ndarray:
        """A subtree that recurs, here or in other calls with the same `known`, is computed once."""
        known = {} if known is None else known

        def leaf(node: Node) -> _Subtree:
            known[node,] = (
                self.terminal(node) if isinstance(node, str) else np.full((1, 1, 1), node, self.counts.dtype)
            )
            return (node,)

        def combine(name: str, operands: list[_Subtree]) -> _Subtree:
            subtree, operator = sum(operands, (name,)), OPERATORS[name]
            if subtree not in known:
                arrays = [known[operand] for operand in operands]
                known[subtree] = (
                    operator.apply(*arrays, self) if operator.takes_scope else operator.apply(*arrays)
                )
            return subtree

        with np.errstate(all="ignore"):
            return known[formula.fold(leaf, combine)]

    def weights(self, *formulas: Formula) -> np.ndarray:
        """One row a sample, with the formulas' values side by side."""
        known: dict[_Subtree, np.ndarray] = {}
        sizes = [planes_of(formula, self.layout) for formula in formulas]
        joined = np.empty((len(self.counts), sum(sizes), *self.counts.shape[1:]), self.counts.dtype)
        for part, formula in zip(np.split(joined, np.cumsum(sizes)[:-1], axis=1), formulas, strict=True):
            part.swapaxes(0, 1)[:] = self.values(formula, known)
        return joined.reshape(len(self.counts), -1)


def planes_of(formula: Formula, layout: Layout) -> int:
    """How many values it gives for each term."""
    return max((size for name, size in planes_in(layout).items() if name in formula.nodes), default=1)
