"""The search of `best` on one set of counts. Its parts stand side by side, so that they make one formula."""

from dataclasses import dataclass

import numpy as np

from evoweight.data.folds import inner_folds, stratified_subset
from evoweight.encoders.features import Features
from evoweight.methods.method import Training
from evoweight.methods.recipes import fixed_recipe, plain_sum
from evoweight.search.channel_search import fitness_on_channels
from evoweight.search.final_choice import compare
from evoweight.search.grammar import LABEL_FREE_SCHEMES
from evoweight.search.loo_fitness import LooFitness
from evoweight.search.part_search import PartSearch
from evoweight.search.problem import Assessment, Problem, Record, SearchResult
from evoweight.search.pruning import part_costs
from evoweight.search.settings import RobustSettings
from evoweight.search.variation import Variation
from evoweight.support.errors import InputError
from evoweight.weighting.formula import weighting_text
from evoweight.weighting.mixture import Mixture, Part
from evoweight.weighting.schemes import SCHEMES, resolve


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
        winner, parts, rivals = self._evolved(problem)
        choice, rival_fitness = compare(problem, winner.formula, rivals, settings.folds, seed, self.threads)
        details = {"rows": len(problem.classes), **choice}
        # The search may end at a scheme that the user has left out.
        details["evolved"] &= _unscaled(winner.formula) not in map(_unscaled, problem.left_out)
        if details["evolved"]:
            return SearchResult(winner.formula, winner.fitness, self.history, details, self.front(), parts)
        formula = weighting_text(resolve(choice["rival"]))
        return SearchResult(formula, rival_fitness, self.history, details, self.front())

    def _evolved(self, problem: Problem) -> tuple[Assessment, list[Record], list[str]]:
        """The winner, the costs of its parts, and the schemes that the real SVM is to set against it."""
        words, fitness = _as_channels(problem), fitness_on_counts(problem, self.threads)
        variation = Variation(self.settings, words, has_factors=True)
        textbook, recipe = (
            tuple(part for part in mixture if fitness.judge((part,)))
            for mixture in (plain_sum(words), fixed_recipe(words))
        )
        start = self.prepare(fitness, variation, textbook, recipe)
        candidates = self.candidates([as_mixture(fitness, name) for name in LABEL_FREE_SCHEMES])
        named = zip(LABEL_FREE_SCHEMES, candidates, strict=True)
        fitnesses = {name: scheme.assessment.fitness for name, scheme in named if scheme}
        fittest = sorted(fitnesses.keys() - set(problem.left_out), key=lambda name: (-fitnesses[name], name))
        # Only the SVM, which learns them again in each fold, can judge statistics of labels.
        of_labels = [name for name in SCHEMES if name not in (*LABEL_FREE_SCHEMES, *problem.left_out)]
        if not fitnesses or not (rivals := [*fittest[: self.settings.finalists], *of_labels]):
            raise InputError("no formula tells these samples apart: check that their counts differ")
        winner = self.winner(self.candidates([textbook]) if variation.allows(textbook) else candidates, start)
        del self._fitness  # The final choice needs the memory of the cache.
        return winner.judgement.assessment, part_costs(fitness, winner.mixture, self.threads), rivals


def _as_channels(problem: Problem) -> dict[str, Features]:
    return {"": Features(problem.counts, problem.layout)}


def _unscaled(text: str) -> set[str]:
    """A logarithm's base is one more factor."""
    return {str(formula.unscaled).replace("log2(1 + TF)", "log1p(TF)") for formula in resolve(text)}


def as_mixture(fitness: LooFitness, text: str) -> Mixture:
    """The parts that give these formulas their present scales."""
    formulas = resolve(text)
    return fitness.weighing([Part(f.unscaled) for f in formulas], [f.factor for f in formulas])


def fitness_on_counts(problem: Problem, threads: int) -> LooFitness:
    training = Training(_as_channels(problem), problem.classes, problem.groups)
    return fitness_on_channels(training, len(problem.classes), 0, threads, problem.weighting.normalise)
