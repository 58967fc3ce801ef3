"""Formulas as DEAP's trees, and DEAP's operators on them.

DEAP never picks a tree's root for crossover or mutation. So each formula hangs under a holder of another
type, and every node of the formula, its root included, can be picked.
"""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from deap import gp

from evoweight.weighting.formula import Formula, Node, arity
from evoweight.weighting.operators import OPERATORS

_deap_random = Lock()


@contextmanager
def seeded(seed: int, generation: int) -> Iterator[None]:
    """DEAP draws from the global `random`. Lend it a state made of these numbers, then give it back."""
    with _deap_random:
        theirs = random.getstate()
        random.seed(f"{seed} {generation}")
        try:
            yield
        finally:
            random.setstate(theirs)


class _Held:
    """The type of a whole formula."""


class Breeder:
    """Call within `seeded`. Depth counts nodes, so a lone terminal has depth 1."""

    def __init__(self, terminals: Iterable[str], operators: Iterable[str]) -> None:
        self._symbols = gp.PrimitiveSetTyped("formula", [], _Held)
        self._symbols.addPrimitive(None, [float], _Held, name="holder")
        for name in operators:
            self._symbols.addPrimitive(
                OPERATORS[name].apply, [float] * OPERATORS[name].arity, float, name=name
            )
        for name in terminals:
            self._symbols.addTerminal(name, float)
        leaves, inner = len(self._symbols.terminals[float]), len(self._symbols.primitives[float])
        self._leaf_share = leaves / (leaves + inner)

    def full(self, depth: int) -> Formula:
        return _formula(gp.genFull(self._symbols, depth - 1, depth - 1, float))

    def grown(self, depth: int) -> Formula:
        """Every symbol is equally likely at every node above the last level."""

        def is_leaf(height: int, level: int) -> bool:
            return level == height or random.random() < self._leaf_share

        return _formula(gp.generate(self._symbols, depth - 1, depth - 1, is_leaf, float))

    def crossed(self, first: Formula, second: Formula) -> list[Formula]:
        return [_formula(child[1:]) for child in gp.cxOnePoint(self._tree(first), self._tree(second))]

    def with_other_node(self, parent: Formula) -> Formula:
        return _formula(gp.mutNodeReplacement(self._tree(parent), self._symbols)[0][1:])

    def with_other_subtree(self, parent: Formula, depth: int) -> Formula:
        tree = self._tree(parent)
        tree[tree.searchSubtree(random.randrange(1, len(tree)))] = self._tree(self.grown(depth))[1:]
        return _formula(tree[1:])

    def shrunk(self, parent: Formula) -> Formula:
        """Replace an operator by one of its operands."""
        return _formula(gp.mutShrink(self._tree(parent))[0][1:])

    def _tree(self, formula: Formula) -> Any:
        return gp.PrimitiveTree([self._symbols.mapping["holder"], *map(self._symbol, formula.nodes)])

    def _symbol(self, node: Node) -> Any:
        if node in self._symbols.mapping:
            return self._symbols.mapping[node]
        # Constants, and symbols that a parent brings but that are never drawn.
        return (
            gp.Primitive(node, [float] * arity(node), float)
            if arity(node)
            else gp.Terminal(node, False, float)
        )


def _formula(symbols: Iterable[Any]) -> Formula:
    return Formula(tuple(symbol.name if symbol.arity else symbol.value for symbol in symbols))
