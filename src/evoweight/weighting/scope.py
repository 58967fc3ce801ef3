"""Evaluates formulas on some rows of counts."""

from collections.abc import Mapping

import numpy as np

from evoweight.data.layout import Layout
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.terminals import DERIVED

_Subtree = tuple[Node, ...]


class Scope:
    """Values are shaped (rows, cells, words), with length 1 on any axis that they do not vary along.

    They have the float type of the counts. Overflow leaves them infinite or NaN.
    """

    def __init__(self, counts: np.ndarray, statistics: Mapping[str, np.ndarray], layout: Layout) -> None:
        self.counts = counts.reshape(len(counts), layout.cells, layout.words)
        self.statistics, self.layout = statistics, layout
        self._terminals: dict[str, np.ndarray] = {}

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
        """(rows, formulas x terms): the formulas' values side by side."""
        known: dict[_Subtree, np.ndarray] = {}
        joined = np.empty((len(self.counts), len(formulas), *self.counts.shape[1:]), self.counts.dtype)
        for place, formula in enumerate(formulas):
            joined[:, place] = self.values(formula, known)
        return joined.reshape(len(self.counts), -1)
