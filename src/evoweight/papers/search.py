"""The search of Escalante et al., with GPLAB's rules where the paper is silent."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from deap import tools

from evoweight.data.layout import Layout
from evoweight.papers.fold_fitness import Fitness, FoldFitness
from evoweight.search.front import Assessment
from evoweight.search.problem import Problem, Search, SearchResult
from evoweight.search.settings import PaperSettings
from evoweight.search.trees import Breeder, seeded
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Formula
from evoweight.weighting.operators import PAPER_OPERATORS
from evoweight.weighting.statistics import frequency_ranks
from evoweight.weighting.terminals import PAPER_TERMINALS

_TRIES_FOR_A_NEW_TREE = 20
_MOST_REMEMBERED = 100_000


class Individual(NamedTuple):
    formula: Formula
    fitness: float

    @property
    def rank(self) -> tuple[float, int]:
        """Lexicographic parsimony: of equally fit formulas, the smaller wins."""
        return self.fitness, -len(self.formula)


def reduced(problem: Problem, settings: PaperSettings, seed: int) -> Problem:
    """The problem, cut down to the most frequent terms and to some random classes."""
    if settings.terms and settings.terms < problem.layout.terms:
        frequent = np.flatnonzero(frequency_ranks(problem.counts, problem.layout) <= settings.terms)
        problem = replace(problem, counts=problem.counts[:, frequent], layout=Layout(settings.terms))
    if settings.classes and settings.classes < problem.class_count:
        kept = np.random.default_rng(seed).choice(problem.class_count, settings.classes, replace=False)
        problem = problem.rows(np.flatnonzero(np.isin(problem.classes, kept)))
    return problem


def on_terms(formula: Formula, terms: int) -> Formula:
    """On a whole vocabulary, it weights the most frequent terms as if there were no others."""
    return Formula(
        ("frequent", *(float(terms) if node == "V" else node for node in formula.nodes), float(terms))
    )


@dataclass
class PaperSearch(Search):
    problem: Problem
    settings: PaperSettings

    def __post_init__(self) -> None:
        self._all_terms = self.problem.layout.terms
        self.problem = reduced(self.problem, self.settings, self.seed)
        self._fitness = lru_cache(_MOST_REMEMBERED)(FoldFitness(self.problem, self.settings, self.seed))
        self._breeder = Breeder(PAPER_TERMINALS, PAPER_OPERATORS)
        self._trained: dict[str, bool] = {}
        self._depth_limit = min(self.settings.initial_depth, self.settings.max_depth)

    def run(self) -> SearchResult:
        population = self._drawn(0)
        best = max(population, key=lambda individual: individual.rank)
        for generation in range(self.settings.generations + 1):
            if generation:
                population = (
                    self._drawn(generation)
                    if self.is_random
                    else self._next(population, best.fitness, generation)
                )
                best = max(best, *population, key=lambda individual: individual.rank)
            assessed = [Assessment(fitness, "", len(formula)) for formula, fitness in population]
            self.record(len(self._trained), self._returned(best), assessed)
        if not best.fitness:
            raise InputError("no formula tells these samples apart: check that their counts differ")
        rows, terms = self.problem.counts.shape
        details = {"rows": rows, "terms": terms, "unconverged": sum(not ok for ok in self._trained.values())}
        return SearchResult(self._returned(best).formula, best.fitness, self.history, details)

    def _returned(self, best: Individual) -> Assessment:
        """A formula may divide by almost 0 on a term that the search never saw, so those terms stay out."""
        terms = self.problem.layout.terms
        formula = on_terms(best.formula, terms) if terms < self._all_terms else best.formula
        return Assessment(best.fitness, str(formula), len(formula))

    def _drawn(self, generation: int) -> list[Individual]:
        with seeded(self.seed, generation):
            formulas = self._ramped_half_and_half()
        return self._evaluated(formulas)

    def _ramped_half_and_half(self) -> list[Formula]:
        depths = range(2, self._depth_limit + 1)
        formulas: list[Formula] = []
        for number in range(self.settings.population):
            make = self._breeder.grown if number % 2 else self._breeder.full
            for _ in range(_TRIES_FOR_A_NEW_TREE):
                formula = make(depths[number // 2 % len(depths)])
                if formula not in formulas:
                    break
            formulas.append(formula)
        return formulas

    def _next(self, population: list[Individual], best_fitness: float, generation: int) -> list[Individual]:
        with seeded(self.seed, generation):
            births = self._breed(population)
        children = self._evaluated([child for child, _ in births])
        for at, (child, (_, parent)) in enumerate(zip(children, births, strict=True)):
            depth = child.formula.depth
            # The dynamic limit: a deeper tree survives only by beating the best so far, and then raises it.
            if child.fitness > best_fitness:
                best_fitness, self._depth_limit = child.fitness, max(self._depth_limit, depth)
            elif depth > self._depth_limit:
                children[at] = parent
        children.sort(key=lambda individual: individual.rank, reverse=True)
        elites = tools.selBest(population + children, self.settings.elites, fit_attr="rank")
        others = [child for child in children if not any(child is elite for elite in elites)]
        return (elites + others + children)[: len(population)]

    def _breed(self, population: list[Individual]) -> list[tuple[Formula, Individual]]:
        """Children, each with the parent that stands in if it grows too deep."""
        settings = self.settings
        births: list[tuple[Formula, Individual]] = []
        while len(births) < len(population):
            parents = tools.selTournament(population, 2, settings.tournament, fit_attr="rank")
            first, second = (parent.formula for parent in parents)
            if random.random() < settings.reproduction:
                children = [first]
            elif random.random() < settings.crossover:
                children = self._breeder.crossed(first, second)
            elif settings.mutation == "node":
                children = [self._breeder.with_other_node(first)]
            else:
                children = [self._breeder.with_other_subtree(first, settings.initial_depth)]
            for child, parent in zip(children, parents, strict=False):
                births.append((child if child.depth <= settings.max_depth else parent.formula, parent))
        return births[: len(population)]

    def _evaluated(self, formulas: Sequence[Formula]) -> list[Individual]:
        def recalled(formula: Formula) -> Fitness:
            return Fitness(*self.journal.recall(formula, lambda: self._fitness(formula)))

        distinct = list(dict.fromkeys(formulas))
        fitnesses = dict(zip(distinct, thread_map(recalled, distinct, self.threads), strict=True))
        self._trained |= {
            fitness.weights: fitness.converged for fitness in fitnesses.values() if fitness.weights
        }
        return [Individual(formula, fitnesses[formula].value) for formula in formulas]
