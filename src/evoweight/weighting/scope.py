"""Evaluates formulas on some rows of counts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evoweight.data.layout import Layout
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.terminals import DERIVED, planes_in

_MOST_KEPT = 32


class Scope:
    """Values are shaped (rows, cells, words), with length 1 on any axis that they do not vary along.

    Residuals have a further axis in front, for their dimensions.
    Values have the float type of the counts. Overflow leaves them infinite or NaN.
    """

    def __init__(self, counts: np.ndarray, statistics: Mapping[str, np.ndarray], layout: Layout) -> None:
        planes = counts.reshape(len(counts), layout.width // layout.terms, layout.cells, layout.words)
        self.counts, self.statistics, self.layout = planes[:, 0], statistics, layout
        self._terminals = {
            name: planes[:, at.start] if name == "SOFT" else planes[:, at].swapaxes(0, 1)
            for name, at in planes_in(layout).items()
        }

    def terminal(self, name: str) -> np.ndarray:
        if name not in self._terminals:
            if name in DERIVED:
                values = DERIVED[name](self)
            else:
                values = self.statistics[name]
                values = values.reshape((1, *self.counts.shape[1:]) if values.ndim else (1, 1, 1))
            self._terminals[name] = values.astype(self.counts.dtype, copy=False)
        return self._terminals[name]

    def values(self, formula: Formula) -> np.ndarray:
        return next(self._each([formula]))

    def weights(self, *formulas: Formula) -> np.ndarray:
        """One row a sample, with the formulas' values side by side."""
        sizes = [planes_of(formula, self.layout) for formula in formulas]
        joined = np.empty((len(self.counts), sum(sizes), *self.counts.shape[1:]), self.counts.dtype)
        parts = np.split(joined, np.cumsum(sizes)[:-1], axis=1)
        for part, values in zip(parts, self._each(formulas), strict=True):
            part.swapaxes(0, 1)[:] = values
        return joined.reshape(len(self.counts), -1)

    def _each(self, formulas: Sequence[Formula]) -> Iterator[np.ndarray]:
        """A subtree that recurs is computed once. Left operands go first, so a long sum holds few arrays."""
        numbers: dict[tuple[Any, ...], int] = {}

        def number(node: Node, operands: Sequence[int] = ()) -> int:
            return numbers.setdefault((node, *operands), len(numbers))

        roots, subtrees = [formula.fold(number, number) for formula in formulas], list(numbers)
        uses, kept = Counter([*roots, *(at for subtree in subtrees for at in subtree[1:])]), dict[int, Any]()
        for root in roots:
            to_do, done = [(root, False)], list[np.ndarray]()
            while to_do:
                at, has_operands = to_do.pop()
                node, *operands = subtrees[at]
                if at in kept:
                    done.append(kept[at])
                elif not operands:
                    done.append(self._leaf(node))
                elif not has_operands:
                    to_do += [(at, True), *((operand, False) for operand in reversed(operands))]
                else:
                    done[-len(operands) :] = [self._applied(node, done[-len(operands) :])]
                    if uses[at] > 1 and len(kept) < _MOST_KEPT:
                        kept[at] = done[-1]
            yield done.pop()

    @np.errstate(all="ignore")
    def _leaf(self, node: Node) -> np.ndarray:
        return self.terminal(node) if isinstance(node, str) else np.full((1, 1, 1), node, self.counts.dtype)

    @np.errstate(all="ignore")
    def _applied(self, name: str, arrays: list[np.ndarray]) -> np.ndarray:
        operator = OPERATORS[name]
        return operator.apply(*arrays, self) if operator.takes_scope else operator.apply(*arrays)


def planes_of(formula: Formula, layout: Layout) -> int:
    """How many values it gives for each term."""
    return max(
        (at.stop - at.start for name, at in planes_in(layout).items() if name in formula.nodes), default=1
    )
