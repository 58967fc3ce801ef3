"""The robust search on one set of counts: it starts from the standard schemes, and never returns worse."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from evoweight.data.folds import halves, inner_folds, stratified_subset
from evoweight.encoders.features import Features
from evoweight.search.blocks import Blocks
from evoweight.search.final_choice import compare
from evoweight.search.front import front_of
from evoweight.search.grammar import SYMBOLS
from evoweight.search.loo_fitness import LooFitness
from evoweight.search.margins import Margins
from evoweight.search.part_search import PartSearch
from evoweight.search.problem import Problem, SearchResult
from evoweight.search.pruning import Pruning, part_costs
from evoweight.search.settings import RobustSettings
from evoweight.search.variation import Variation
from evoweight.support.errors import InputError
from evoweight.weighting.formula import nodes_of, weighting_text
from evoweight.weighting.mixture import Mixture, Part, part_of
from evoweight.weighting.schemes import FIXED_RECIPE_OF_COUNTS, SCHEMES, resolve
from evoweight.weighting.statistics import SUPERVISED
from evoweight.weighting.terminals import statistics_for

# This ranks weightings most like the tuned SVM does.
_RIDGE = 1.0
_TUNING_STEPS = 15
# Parts that searches on public image sets keep coming back to.
_COMMON_PARTS = ("whiten(log1p(TF))", "abs(log1p(TF) - near(log1p(TF)))", "whole(sin(log1p(TF)))")


@dataclass
class RobustSearch(PartSearch):
    problem: Problem
    settings: RobustSettings

    def run(self) -> SearchResult:
        problem, settings, seed = self.problem, self.settings, self.seed
        if len(problem.classes) > settings.max_rows:
            rng = np.random.default_rng(seed)
            problem = problem.rows(stratified_subset(problem.classes, settings.max_rows, rng))
        # The final choice needs these folds; better to learn now that they are infeasible.
        inner_folds(problem.classes, problem.groups, settings.folds, seed)
        words = {"": Features(problem.counts, problem.layout)}
        self.prepare(
            fitness := fitness_on_counts(problem, seed), Variation(settings, words, has_factors=True)
        )
        candidates = self.candidates(list(map(partial(as_mixture, fitness), SCHEMES)))
        named = zip(SCHEMES, candidates, strict=True)
        standard = {
            name: candidate for name, candidate in named if candidate and name not in problem.left_out
        }
        if not standard:
            raise InputError("no formula tells these samples apart: check that their counts differ")
        recipe = as_mixture(fitness, FIXED_RECIPE_OF_COUNTS)
        further = (part_of(text, recipe[0].share / 4) for text in _COMMON_PARTS)
        leader = self.leader(candidates, recipe, (*recipe, *further), steps=_TUNING_STEPS)
        winner = Pruning(fitness, leader, settings.size_cost, self.threads)
        front = front_of([*self.assessments, *winner.steps])
        assessment, parts = (
            winner.judgement.assessment,
            part_costs(fitness, winner.mixture, self.threads),
        )
        del self._fitness, fitness, winner  # The final choice needs the memory of the cache.
        rivals = sorted(standard, key=lambda name: -standard[name].assessment.fitness)[: settings.finalists]
        choice = compare(problem, assessment.formula, rivals, settings.folds, seed, self.threads)
        details = {"rows": len(problem.classes), **choice}
        # The search builds on all schemes, and may end at one that the user has left out.
        details["evolved"] &= _unscaled(assessment.formula) not in map(_unscaled, problem.left_out)
        if details["evolved"]:
            return SearchResult(assessment.formula, assessment.fitness, self.history, details, front, parts)
        formula, kept = weighting_text(resolve(choice["rival"])), standard[choice["rival"]].assessment
        return SearchResult(formula, kept.fitness, self.history, details, front)


def _unscaled(text: str) -> set[str]:
    """A logarithm's base is one more factor."""
    return {str(formula.unscaled).replace("log2(1 + TF)", "log1p(TF)") for formula in resolve(text)}


def as_mixture(fitness: LooFitness, text: str) -> Mixture:
    """The parts that give these formulas their present scales."""
    formulas = resolve(text)
    return fitness.weighing(
        [Part(formula.unscaled) for formula in formulas], [formula.factor for formula in formulas]
    )


def fitness_on_counts(problem: Problem, seed: int) -> LooFitness:
    """Statistics from labels are learned on each half of the rows, and judged on the other."""
    names = statistics_for([*SYMBOLS, *nodes_of(formula for name in SCHEMES for formula in resolve(name))])
    unsupervised = problem.statistics(names - set(SUPERVISED), slice(None))
    seen, unseen = zip(*halves(problem.classes, problem.groups, seed), strict=True)
    views = [{"": unsupervised | problem.statistics(names & set(SUPERVISED), rows)} for rows in seen]
    words, rows = {"": Features(problem.counts, problem.layout)}, np.arange(len(problem.classes))
    blocks = Blocks(words, rows, views, problem.weighting.normalise)
    return LooFitness(blocks, Margins(problem.classes, problem.groups), _RIDGE, unseen)
