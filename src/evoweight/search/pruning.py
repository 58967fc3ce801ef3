"""Drops each part, node and digit of a mixture that does not pay its way on training rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evoweight.search.front import Assessment
from evoweight.search.loo_fitness import Judgement, LooFitness
from evoweight.search.problem import Record
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Formula, arity
from evoweight.weighting.mixture import Mixture, Part, normalised
from evoweight.weighting.operators import INFIX_PRECEDENCE
from evoweight.weighting.simplify import simplified
from evoweight.weighting.terminals import depends_on_sample

_TUNING_STEPS = 6
_COSTS = ("fitness_cost", "f1_cost")


class Edit(NamedTuple):
    old: Part
    new: Part | None

    def on(self, mixture: Mixture) -> Mixture:
        """The edited mixture. It is empty if the mixture has lost that part, or has no other."""
        kept = [
            part if part.kernel != self.old else self.new and self.new._replace(share=part.share)
            for part in mixture
        ]
        return _heaviest_first(normalised(filter(None, kept))) if kept != list(mixture) else ()


class Pruning:
    """It keeps `mixture` within one standard error of the fittest that it has seen.

    That error is of the difference between the two, row by row. For a slight change it is slight too, so a
    node also goes if it gains less than `size_cost`.
    """

    def __init__(self, fitness: LooFitness, mixture: Mixture, size_cost: float, threads: int) -> None:
        self._fitness, self._size_cost, self._threads = fitness, size_cost, threads
        judgement = fitness.judge(ordered := _heaviest_first(mixture))
        mixture, judgement = (ordered, judgement) if judgement else (mixture, fitness.judge(mixture))
        assert judgement
        self.mixture = mixture
        self.judgement = self._best = self._first = judgement
        self.steps: list[Assessment] = []
        while self._shorten():
            tuned = _heaviest_first(fitness.tuned(self.mixture, _TUNING_STEPS, threads))
            self._try(tuned, least_fitness=self.judgement.assessment.fitness)
        self._round_numbers()

    def _judge(self, mixture: Mixture) -> Judgement | None:
        return self._fitness.judge(mixture) if mixture else None

    def _is_near_best(self, judgement: Judgement) -> bool:
        loss, error = self._fitness.gain(self._best, judgement)
        return loss <= error and self._is_sure(judgement)

    def _is_sure(self, judgement: Judgement) -> bool:
        return self._fitness.gain(self._first, judgement)[1] <= self._fitness.targets.max_standard_error

    def _price(self, judgement: Judgement) -> float:
        """The fitness that is lost for each node that is saved."""
        now, then = self.judgement.assessment, judgement.assessment
        return (now.fitness - then.fitness) / max(now.size - then.size, 0.5)

    def _passes(self, edit: Edit, judgement: Judgement) -> bool:
        if self._is_near_best(judgement) or (
            self._price(judgement) < self._size_cost and self._is_sure(judgement)
        ):
            return True
        # An operator stays nested in itself only for a gain of its own.
        loss, error = self._fitness.gain(self.judgement, judgement)
        return (
            edit.new is not None and nestings(edit.new.formula) < nestings(edit.old.formula) and loss <= error
        )

    def _shorten(self) -> bool:
        """Try every edit, the cheapest for each node first. Return whether any was kept."""
        before = self.judgement
        edits = [edit for part in self.mixture for edit in _edits(part.kernel)]
        judgements = thread_map(self._judge, [edit.on(self.mixture) for edit in edits], self._threads)
        prices = {
            edit: self._price(judgement)
            for edit, judgement in zip(edits, judgements, strict=True)
            if judgement and self._passes(edit, judgement)
        }
        for edit in sorted(prices, key=prices.__getitem__):
            if (judgement := self._judge(shorter := edit.on(self.mixture))) and self._passes(edit, judgement):
                self._keep(shorter, judgement)
        return self.judgement is not before

    def _round_numbers(self) -> None:
        """One digit is enough for most shares and factors, and a factor of 1 is not printed."""
        for at in range(len(self.mixture)):
            numbers = self._fitness.numbers(self.mixture)
            may_vanish = self._fitness.has_factors and 0.5 < numbers[at] < 2
            for number in (*[1.0] * may_vanish, _one_digit(numbers[at])):
                changed = [*numbers[:at], number, *numbers[at + 1 :]]
                if number == numbers[at] or self._try(self._fitness.weighing(self.mixture, changed)):
                    break

    def _try(self, mixture: Mixture, least_fitness: float = 0) -> bool:
        judgement = self._judge(mixture)
        if not judgement or judgement.assessment.fitness < least_fitness or not self._is_near_best(judgement):
            return False
        self._keep(mixture, judgement)
        return True

    def _keep(self, mixture: Mixture, judgement: Judgement) -> None:
        self.mixture, self.judgement = mixture, judgement
        self._best = max(self._best, judgement, key=lambda judged: judged.assessment.fitness)
        self.steps.append(judgement.assessment)


def part_costs(fitness: LooFitness, mixture: Mixture, threads: int) -> list[Record]:
    """Each part's share, and the fitness and validation score that are lost without it."""
    usable = fitness.usable(mixture, threads)

    def without(part: Part | None) -> np.ndarray:
        rest = tuple(other for other in usable if not part or other.kernel != part.kernel)
        judgement = fitness.judge(rest) if rest else None
        return np.array(
            [judgement.assessment.fitness, judgement.validation_score] if judgement else [np.nan] * 2
        )

    whole, *rests = thread_map(without, [None, *mixture], threads)
    return [
        {"share": part.share}
        | {name: float(cost) for name, cost in zip(_COSTS, whole - rest, strict=True) if np.isfinite(cost)}
        for part, rest in zip(normalised(mixture), rests, strict=True)
    ]


def _heaviest_first(mixture: Mixture) -> Mixture:
    return tuple(sorted(mixture, key=lambda part: -part.share))


def _one_digit(number: float) -> float:
    return float(f"{number:.1g}")


def _edits(part: Part) -> Iterator[Edit]:
    yield Edit(part, None)
    if part.gaussian:
        yield Edit(part, part._replace(gaussian=False))
    rounded = Formula(tuple(_one_digit(n) if isinstance(n, float) else n for n in part.formula.nodes))
    for formula in dict.fromkeys(
        simplified(shorter).unscaled for shorter in (*_shrunk(part.formula), rounded)
    ):
        if formula != part.formula and depends_on_sample(formula.nodes):
            yield Edit(part, part._replace(formula=formula))


def _end_of(nodes: tuple, start: int) -> int:
    """Where the subtree that starts there ends."""
    end, missing = start, 1
    while missing:
        missing, end = missing + arity(nodes[end]) - 1, end + 1
    return end


def _shrunk(formula: Formula) -> Iterator[Formula]:
    """Each operator in turn gives way to each of its operands. Equal subtrees change together."""
    nodes = formula.nodes
    for at, node in enumerate(nodes):
        subtree, start = nodes[at : _end_of(nodes, at)], at + 1
        for _ in range(arity(node)):
            operand = nodes[start : (start := _end_of(nodes, start))]
            if not isinstance(operand[0], float):
                yield _replaced(formula, subtree, operand)


def _replaced(formula: Formula, old: tuple, new: tuple) -> Formula:
    def combine(name: str, operands: list[tuple]) -> tuple:
        subtree = sum(operands, (name,))
        return new if subtree == old else subtree

    return Formula(formula.fold(lambda leaf: (leaf,), combine))


def nestings(formula: Formula) -> int:
    """How many of its functions have themselves among their operands. Arithmetic does not count."""
    nodes = formula.nodes
    functions = (at for at, node in enumerate(nodes) if arity(node) and node not in INFIX_PRECEDENCE)
    return sum(nodes[at] in nodes[at + 1 : _end_of(nodes, at)] for at in functions)
