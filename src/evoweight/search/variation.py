"""How a new mixture is made from its parents, or from nothing."""

import math
import random
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache

from evoweight.data.covariates import COVARIATES
from evoweight.methods.covariates import factors_in
from evoweight.methods.method import Channels
from evoweight.search.grammar import PYRAMID_SYMBOLS, RESIDUALS, Grammar, grammars_of
from evoweight.search.pruning import nestings
from evoweight.search.settings import PartSettings
from evoweight.search.trees import Breeder
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.mixture import WIDEST_GAUSSIAN, Mixture, Part, normalised
from evoweight.weighting.parser import parse
from evoweight.weighting.scope import planes_of
from evoweight.weighting.simplify import simplified, with_merged_powers
from evoweight.weighting.terminals import ALL_RESIDUALS, ENCODED, TERMINALS, lacking

_NODES_OF_A_FACTOR = 2
_RESIDUAL_TERMINALS = {ALL_RESIDUALS, "RES1", "RES2"}
_TRIES = 50


class Variation:
    """Call within `seeded`. With `has_factors`, parts are joined side by side, and none is Gaussian."""

    def __init__(self, settings: PartSettings, channels: Channels, has_factors: bool) -> None:
        self._settings, self._has_factors = settings, has_factors
        self._lengths = {name: features.values.shape[1] for name, features in channels.items()}
        self._layouts = {name: features.layout for name, features in channels.items()}
        self._grammars = {name: grammars_of(features) for name, features in channels.items()}
        self._banned = {name: self._banned_in(name) for name in channels}
        self._moves: dict[Callable[[Mixture, Mixture], Mixture], float] = {
            self._add_part: 6,
            self._wrap_weights: 3,
            self._wrap_counts: 2,
            self._borrow_part: 2,
            self._tune_constant: 1,
            self._other_kernel: 0 if has_factors else 1,
            self._drop_part: 0.5,
            self._cross_or_mutate: 2,
        }
        if factors := factors_in(channels):
            self._factors, self._moves[self._multiply] = factors, 3

    def _banned_in(self, channel: str) -> set[str]:
        banned, layout = set(self._settings.without), self._layouts[channel]
        if not layout:
            return banned | PYRAMID_SYMBOLS | {"whiten", "byword", *TERMINALS} - {"TF", "Z"}
        return banned | {"Z", *lacking(ENCODED, layout)} | (PYRAMID_SYMBOLS if layout.cells == 1 else set())

    def child(self, parent: Mixture, mate: Mixture, tried: Container[Mixture]) -> Mixture | None:
        for _ in range(_TRIES):
            (move,) = random.choices(list(self._moves), list(self._moves.values()))
            child = normalised(map(_tidied, move(parent, mate)))
            is_new = {part.kernel for part in child} != {part.kernel for part in parent}
            if is_new and self.allows(child) and child not in tried:
                return child
        return None

    def random_part(self) -> Part | None:
        """A part such as a child might have, after any number of changes."""
        changes = self._wrap_weights, self._wrap_counts, self._tune_constant, self._cross_or_mutate
        for _ in range(_TRIES):
            lone: Mixture = (self._new_part(random.choice(list(self._layouts))),)
            while random.random() < 0.3 and self.allows(lone):
                lone = random.choice(changes)(lone, lone)
            if self.allows((part := _tidied(lone[0]),)):
                return part
        return None

    def random_mixture(self, new: Part, others: Sequence[Part]) -> Mixture:
        count = random.randint(0, min(len(others), self._settings.max_formulas - 1))
        parts = [new, *random.sample(others, count)]
        return normalised(part._replace(share=random.gammavariate(2, 1)) for part in parts)

    def allows(self, mixture: Mixture) -> bool:
        return 0 < len(mixture) <= self._settings.max_formulas and all(map(self._allows_part, mixture))

    def _allows_part(self, part: Part) -> bool:
        nodes, layout = part.formula.nodes, self._layouts[part.channel]
        width = layout.terms * planes_of(part.formula, layout) if layout else self._lengths[part.channel]
        return (
            len(nodes) + part.gaussian + self._has_factors * _NODES_OF_A_FACTOR <= self._settings.max_nodes
            and self._banned[part.channel].isdisjoint(nodes)
            and not (ALL_RESIDUALS in nodes and len(_RESIDUAL_TERMINALS.intersection(nodes)) > 1)
            and not (part.gaussian and (self._has_factors or width > WIDEST_GAUSSIAN))
            and not (part.factor and part.channel == COVARIATES)
            and (self._has_factors or not nestings(part.formula))
            and _only_divides_by_length(part.formula)
        )

    def _grammar(self, part: Part) -> Grammar:
        is_residual = not _RESIDUAL_TERMINALS.isdisjoint(part.formula.nodes)
        return RESIDUALS if is_residual else self._grammars[part.channel][-1]

    def _pattern(self, patterns: Iterable[str], channel: str) -> Formula:
        allowed = [f for f in map(_parsed, patterns) if self._banned[channel].isdisjoint(f.nodes)]
        return Formula(tuple(map(_varied, random.choice(allowed).nodes)) if allowed else ("TF",))

    def _new_part(self, channel: str) -> Part:
        grammar, formula = random.choice(self._grammars[channel]), Formula(("TF",))
        for patterns in grammar.layers:
            formula = _filled(formula, self._pattern(patterns, channel))
        part = Part(formula, 1, channel, random.random() < grammar.gaussian)
        return part if self._allows_part(part) else part._replace(gaussian=False)

    def _channel(self, parent: Mixture) -> str:
        """Draw a channel, more often one that the parent relies on."""
        return _weighty(parent).channel if random.random() < 0.5 else random.choice(list(self._layouts))

    def _add_part(self, parent: Mixture, _: Mixture) -> Mixture:
        return self._joined(parent, self._new_part(self._channel(parent)))

    def _multiply(self, parent: Mixture, _: Mixture) -> Mixture:
        return self._joined(parent, _weighty(parent)._replace(factor=random.choice(self._factors)))

    def _borrow_part(self, parent: Mixture, mate: Mixture) -> Mixture:
        part = random.choice(mate)
        return self._joined(parent, part._replace(channel=self._channel(parent)) if part in parent else part)

    def _joined(self, parent: Mixture, part: Part) -> Mixture:
        if len(parent) >= self._settings.max_formulas or random.random() < 0.1 * min(len(parent) - 1, 3):
            parent = self._drop_part(parent, parent)
        return (*parent, part._replace(share=random.uniform(0.3, 1.1) / (len(parent) + 1)))

    def _drop_part(self, parent: Mixture, _: Mixture) -> Mixture:
        (dropped,) = random.choices(parent, [1 / part.share for part in parent])
        return tuple(part for part in parent if part is not dropped)

    def _other_kernel(self, parent: Mixture, _: Mixture) -> Mixture:
        chosen = random.choice(parent)
        return tuple(part._replace(gaussian=part.gaussian != (part is chosen)) for part in parent)

    def _wrap_weights(self, parent: Mixture, _: Mixture) -> Mixture:
        return _changed(
            parent,
            lambda part: _filled(self._pattern(self._grammar(part).of_weights, part.channel), part.formula),
        )

    def _wrap_counts(self, parent: Mixture, _: Mixture) -> Mixture:
        def wrapped(part: Part) -> Formula:
            grammar = self._grammar(part)
            terminal = next((name for name in grammar.terminals if name in part.formula.nodes), "TF")
            pattern = _filled(self._pattern(grammar.of_counts, part.channel), Formula((terminal,)))
            return _filled(part.formula, pattern, terminal)

        return _changed(parent, wrapped)

    def _tune_constant(self, parent: Mixture, _: Mixture) -> Mixture:
        def tuned(part: Part) -> Formula:
            # Copies of a constant usually come from one subtree, and move together.
            nodes = part.formula.nodes
            old = random.choice([node for node in nodes if isinstance(node, float)] or [0.0])
            new = _varied(old)
            return Formula(tuple(new if node == old else node for node in nodes))

        return _changed(parent, tuned)

    def _cross_or_mutate(self, parent: Mixture, mate: Mixture) -> Mixture:
        def changed(part: Part) -> Formula:
            grammar, banned = self._grammar(part), self._banned[part.channel]
            breeder = _breeder(
                *(
                    tuple(s for s in symbols if s not in banned)
                    for symbols in (grammar.terminals, grammar.operators)
                )
            )
            operators: list[Callable[[Formula], Formula]] = [
                lambda formula: breeder.crossed(formula, random.choice(mate).formula)[0],
                lambda formula: breeder.with_other_subtree(formula, depth=3),
                breeder.with_other_node,
                breeder.shrunk,
            ]
            return random.choice(operators)(part.formula)

        return _changed(parent, changed)


_breeder = cache(Breeder)


@cache
def _parsed(pattern: str) -> Formula:
    return parse(pattern)[0]


def _tidied(part: Part) -> Part:
    """A leading factor goes, as the part's share overrides it."""
    return part._replace(formula=with_merged_powers(simplified(part.formula)).unscaled)


def _only_divides_by_length(formula: Formula) -> bool:
    """Left free, LEN ends up in terms like sin(LEN), which recognise a class by the size of its images."""

    def combine(name: str, operands: list[set[Node]]) -> set[Node]:
        is_share = name == "/" and operands[1] == {"LEN"} and not operands[0].isdisjoint({"TF", "KIN"})
        return operands[0] if is_share else set[Node]({name}).union(*operands)

    return "LEN" not in formula.fold(lambda node: {node}, combine)


def _weighty(mixture: Mixture) -> Part:
    return random.choices(mixture, [math.sqrt(part.share) for part in mixture])[0]


def _changed(parent: Mixture, change: Callable[[Part], Formula]) -> Mixture:
    """Change one part, more often a heavy one."""
    chosen = _weighty(parent)
    return tuple(part._replace(formula=change(part)) if part is chosen else part for part in parent)


def _filled(pattern: Formula, filling: Formula, hole: str = "TF") -> Formula:
    return Formula(
        tuple(new for node in pattern.nodes for new in (filling.nodes if node == hole else (node,)))
    )


def _varied(node: Node) -> Node:
    return float(f"{node * random.lognormvariate(0, 0.4):.2g}") if isinstance(node, float) else node
