"""How the robust search makes a new candidate from its parents."""

import math
import random
from collections.abc import Callable, Iterable

from evoweight.data.layout import Layout
from evoweight.search.loo_fitness import Candidate, Part
from evoweight.search.settings import RobustSettings
from evoweight.search.trees import Breeder
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.parser import parse
from evoweight.weighting.simplify import simplified

PYRAMID_SYMBOLS = {"whole", "row", "column", "near", "mirror", "AREA"}
_TERMINALS = ("TF", "KIN", "AREA", "IDF")
_OPERATORS = (
    *("+", "-", "*", "/", "min", "max", "sqrt", "square", "log1p", "sat", "abs", "cos", "sin"),
    *("whiten", "whole", "row", "column", "near", "mirror"),
)
SYMBOLS = (*_TERMINALS, *_OPERATORS)

# In these patterns TF is a hole for another formula, and each constant is varied at random.
_CURVES = ("log1p(TF)", "log1p(TF)", "log1p(0.5 * TF)", "TF^0.35", "sat(0.4 * TF)")
_OF_COUNTS = (
    *("TF + 0.8 * near(TF)", "TF + 0.4 * row(TF)", "TF + 0.4 * column(TF)", "TF + 0.3 * whole(TF)"),
    *("TF + 0.5 * KIN", "0.9 * TF", "TF * AREA^0.3", "KIN"),
)
_OF_WEIGHTS = (
    *["whiten(TF)"] * 4,
    *("TF + 0.5 * near(TF)", "TF + 0.5 * row(TF)", "TF + 0.5 * whole(TF)", "whole(TF)", "row(TF)"),
    *("TF * AREA^0.2", "TF * IDF^0.2", "log1p(TF)"),
)
_VIEWS = (
    *("TF", "cos(0.9 * TF)", "sin(0.9 * TF)", "cos(1.5 * TF)", "sin(1.5 * TF)", "abs(whiten(TF))"),
    *("abs(TF - mirror(TF))", "abs(TF - near(TF))", "min(TF, near(TF))"),
)
_POOLINGS = ("TF", "TF", "TF", "whole(TF)", "whole(TF)", "row(TF)", "column(TF)", "near(TF)")
_SOURCES = ("TF", "TF", "TF", "KIN", "KIN", "TF + near(TF)", "row(TF)", "whole(TF)")
_NODES_OF_A_FACTOR = 2
_TRIES = 50


class Variation:
    """Call within `seeded`."""

    def __init__(self, settings: RobustSettings, layout: Layout) -> None:
        self._settings = settings
        self._banned = set(settings.without) | (PYRAMID_SYMBOLS if layout.cells == 1 else set())
        self._breeder = Breeder(
            *([s for s in symbols if s not in self._banned] for symbols in (_TERMINALS, _OPERATORS))
        )
        self._moves: dict[Callable[[Candidate, Candidate], Candidate], float] = {
            self._add_part: 5,
            self._reshape_weights: 3,
            self._reshape_counts: 2,
            self._borrow_part: 2,
            self._tune_constant: 1.5,
            self._tune_share: 1.5,
            self._drop_part: 1,
            self._cross_or_mutate: 2,
        }

    def child(self, parent: Candidate, mate: Candidate, tried: set[Candidate]) -> Candidate | None:
        for _ in range(_TRIES):
            (move,) = random.choices(list(self._moves), list(self._moves.values()))
            child = tuple(
                Part(_unscaled(simplified(formula)), share) for formula, share in move(parent, mate)
            )
            if self.allows(child) and child not in tried:
                return child
        return None

    def allows(self, candidate: Candidate) -> bool:
        formulas = [part.formula for part in candidate]
        return (
            0 < len(formulas) == len(set(formulas)) <= self._settings.max_formulas
            and max(map(len, formulas)) + _NODES_OF_A_FACTOR <= self._settings.max_nodes
            and all(self._banned.isdisjoint(formula.nodes) for formula in formulas)
            and all(map(_only_divides_by_length, formulas))
        )

    def _pattern(self, patterns: Iterable[str]) -> Formula:
        allowed = [f for pattern in patterns for f in parse(pattern) if self._banned.isdisjoint(f.nodes)]
        return Formula(tuple(map(_varied, random.choice(allowed).nodes)) if allowed else ("TF",))

    def _add_part(self, parent: Candidate, _: Candidate) -> Candidate:
        formula = self._pattern(_POOLINGS)
        for patterns in (_VIEWS, _CURVES, _SOURCES):
            formula = _filled(formula, self._pattern(patterns))
        if formula.nodes[0] != "whiten" and parent[0].formula.nodes[0] == "whiten" and random.random() < 0.5:
            formula = Formula(("whiten", *formula.nodes))
        return self._joined(parent, Part(formula, random.uniform(0.1, 0.4) * _total(parent)))

    def _borrow_part(self, parent: Candidate, mate: Candidate) -> Candidate:
        formula, share = random.choice(mate)
        return self._joined(parent, Part(formula, share * _total(parent) / _total(mate)))

    def _joined(self, parent: Candidate, part: Part) -> Candidate:
        if len(parent) >= self._settings.max_formulas or random.random() < 0.1 * (len(parent) - 1):
            parent = self._drop_part(parent, parent)
        return (*parent, part)

    def _drop_part(self, parent: Candidate, _: Candidate) -> Candidate:
        at = random.randrange(len(parent))
        return parent[:at] + parent[at + 1 :]

    def _reshape_weights(self, parent: Candidate, _: Candidate) -> Candidate:
        pattern = self._pattern(_OF_WEIGHTS)
        return _changed(parent, lambda formula: _filled(pattern, formula), chance_of_all=0.4)

    def _reshape_counts(self, parent: Candidate, _: Candidate) -> Candidate:
        pattern = self._pattern(_OF_COUNTS)
        return _changed(parent, lambda formula: _filled(formula, pattern), chance_of_all=0.3)

    def _tune_constant(self, parent: Candidate, _: Candidate) -> Candidate:
        def tuned(formula: Formula) -> Formula:
            # Copies of a constant usually come from one subtree, and move together.
            old = random.choice([node for node in formula.nodes if isinstance(node, float)] or [0.0])
            new = _varied(old)
            return Formula(tuple(new if node == old else node for node in formula.nodes))

        return _changed(parent, tuned)

    def _tune_share(self, parent: Candidate, _: Candidate) -> Candidate:
        at = random.randrange(len(parent))
        factor = 2 ** (random.choice((-1, 1)) * random.uniform(0.5, 1.3)) if len(parent) > 1 else 1
        return tuple(
            Part(formula, share * factor if place == at else share)
            for place, (formula, share) in enumerate(parent)
        )

    def _cross_or_mutate(self, parent: Candidate, mate: Candidate) -> Candidate:
        operators: list[Callable[[Formula], Formula]] = [
            lambda formula: self._breeder.crossed(formula, random.choice(mate).formula)[0],
            lambda formula: self._breeder.with_other_subtree(formula, depth=3),
            self._breeder.with_other_node,
            self._breeder.shrunk,
        ]
        return _changed(parent, random.choice(operators))


def _only_divides_by_length(formula: Formula) -> bool:
    """Left free, LEN ends up in terms like sin(LEN), which recognise a class by the size of its images."""

    def combine(name: str, operands: list[set[Node]]) -> set[Node]:
        is_share = name == "/" and operands[1] == {"LEN"} and not operands[0].isdisjoint({"TF", "KIN"})
        return operands[0] if is_share else set[Node]({name}).union(*operands)

    return "LEN" not in formula.fold(lambda node: {node}, combine)


def _unscaled(formula: Formula) -> Formula:
    """Without a leading constant factor, which the part's share overrides."""
    first = next(at for at, node in enumerate(formula.nodes) if node != "*")
    if first == 0 or not isinstance(formula.nodes[first], float):
        return formula
    return _unscaled(Formula(formula.nodes[: first - 1] + formula.nodes[first + 1 :]))


def _changed(parent: Candidate, change: Callable[[Formula], Formula], chance_of_all: float = 0) -> Candidate:
    """Change one part, more often a heavy one, or else all."""
    (at,) = random.choices(range(len(parent)), [math.sqrt(part.share) for part in parent])
    everywhere = random.random() < chance_of_all
    return tuple(
        Part(change(f) if everywhere or place == at else f, share) for place, (f, share) in enumerate(parent)
    )


def _filled(pattern: Formula, filling: Formula) -> Formula:
    return Formula(
        tuple(new for node in pattern.nodes for new in (filling.nodes if node == "TF" else (node,)))
    )


def _varied(node: Node) -> Node:
    return float(f"{node * random.lognormvariate(0, 0.4):.2g}") if isinstance(node, float) else node


def _total(candidate: Candidate) -> float:
    return sum(part.share for part in candidate)
