"""The search of Escalante et al., with GPLAB's rules where the paper is silent."""

import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from deap import tools

from evoweight.data.layout import Layout
from evoweight.search.fold_fitness import Fitness, FoldFitness
from evoweight.search.journal import Journal
from evoweight.search.memo import Memo
from evoweight.search.problem import Outcome, Problem, Record, Reporter
from evoweight.search.settings import PaperSettings
from evoweight.search.trees import Breeder, seeded
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Formula
from evoweight.weighting.operators import PAPER_OPERATORS
from evoweight.weighting.terminals import PAPER_TERMINALS

_TRIES_FOR_A_NEW_TREE = 20


class Individual(NamedTuple):
    formula: Formula
    fitness: float

    @property
    def rank(self) -> tuple[float, int]:
        """Lexicographic parsimony: of equally fit formulas, the smaller wins."""
        return self.fitness, -len(self.formula)


def reduced(problem: Problem, settings: PaperSettings, seed: int) -> Problem:
    """Some classes at random, and the terms that are most frequent in them."""
    if settings.classes and settings.classes < problem.class_count:
        kept = np.random.default_rng(seed).choice(problem.class_count, settings.classes, replace=False)
        problem = problem.rows(np.flatnonzero(np.isin(problem.classes, kept)))
    if settings.terms and settings.terms < problem.layout.terms:
        totals = np.asarray(problem.counts.sum(axis=0), np.float64).ravel()
        frequent = np.sort(np.argsort(-totals, kind="stable")[: settings.terms])
        problem = replace(problem, counts=problem.counts[:, frequent], layout=Layout(settings.terms))
    return problem


class PaperSearch:
    def __init__(
        self, problem: Problem, settings: PaperSettings, seed: int, threads: int, journal: Journal
    ) -> None:
        self._journal = journal
        self._settings, self._seed, self._threads = settings, seed, threads
        self._problem = reduced(problem, settings, seed)
        self._fitness = FoldFitness(self._problem, settings, seed)
        self._breeder = Breeder(PAPER_TERMINALS, PAPER_OPERATORS)
        self._known = Memo[Fitness]()
        self._trained: dict[bytes, bool] = {}
        self._depth_limit = min(settings.initial_depth, settings.max_depth)

    def run(self, report: Reporter) -> Outcome:
        with seeded(self._seed, 0):
            formulas = self._ramped_half_and_half()
        population = self._evaluated(formulas)
        best = max(population, key=lambda individual: individual.rank)
        history = []
        for generation in range(self._settings.generations + 1):
            if generation:
                population = self._next(population, best.fitness, generation)
                best = max(best, *population, key=lambda individual: individual.rank)
            history.append(self._record(generation, population, best))
            report(history[-1])
        if not best.fitness:
            raise InputError("no formula tells these samples apart: check that their counts differ")
        rows, terms = self._problem.counts.shape
        details = {"rows": rows, "terms": terms, "unconverged": sum(not ok for ok in self._trained.values())}
        return Outcome((best.formula,), best.fitness, history, details)

    def _ramped_half_and_half(self) -> list[Formula]:
        depths = range(2, self._depth_limit + 1)
        formulas: list[Formula] = []
        for number in range(self._settings.population):
            make = self._breeder.grown if number % 2 else self._breeder.full
            for _ in range(_TRIES_FOR_A_NEW_TREE):
                formula = make(depths[number // 2 % len(depths)])
                if formula not in formulas:
                    break
            formulas.append(formula)
        return formulas

    def _next(self, population: list[Individual], best_fitness: float, generation: int) -> list[Individual]:
        with seeded(self._seed, generation):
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
        elites = tools.selBest(population + children, self._settings.elites, fit_attr="rank")
        others = [child for child in children if not any(child is elite for elite in elites)]
        return (elites + others + children)[: len(population)]

    def _breed(self, population: list[Individual]) -> list[tuple[Formula, Individual]]:
        """Children, each with the parent that stands in if it grows too deep."""
        settings = self._settings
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
        found = {formula: self._known.get(formula) for formula in formulas}
        new = [formula for formula, fitness in found.items() if fitness is None]
        values = {formula: fitness.value for formula, fitness in found.items() if fitness is not None}
        for formula, fitness in zip(new, thread_map(self._recalled, new, self._threads), strict=True):
            values[formula] = self._known.put(formula, fitness).value
            if fitness.weights:
                self._trained[fitness.weights] = fitness.converged
        return [Individual(formula, values[formula]) for formula in formulas]

    def _recalled(self, formula: Formula) -> Fitness:
        def compute() -> tuple[float, str, bool]:
            value, weights, converged = self._fitness(formula)
            return float(value), weights.hex(), bool(converged)

        value, weights, converged = self._journal.recall(formula, compute)
        return Fitness(value, bytes.fromhex(weights), converged)

    def _record(self, generation: int, population: list[Individual], best: Individual) -> Record:
        return {
            "generation": generation,
            "evaluations": len(self._trained),
            "best_fitness": best.fitness,
            "mean_fitness": fmean(individual.fitness for individual in population),
            "mean_size": fmean(len(individual.formula) for individual in population),
            "best_formula": str(best.formula),
        }
