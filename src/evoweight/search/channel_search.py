"""The search that makes `best`: which channels, how each is weighted, its kernel and its share."""

from dataclasses import dataclass

import numpy as np

from evoweight.data.folds import can_validate, stratified_subset
from evoweight.evaluation.results import FIXED_RECIPE, PLAIN_SUM
from evoweight.methods.method import Training
from evoweight.methods.recipes import fixed_recipe, plain_sum
from evoweight.methods.solvers.leave_out import best_ridge
from evoweight.search.blocks import Blocks
from evoweight.search.grammar import SYMBOLS
from evoweight.search.loo_fitness import LooFitness
from evoweight.search.part_search import PartSearch
from evoweight.search.problem import Record, SearchResult
from evoweight.search.pruning import part_costs
from evoweight.search.settings import ChannelSettings
from evoweight.search.variation import Variation
from evoweight.weighting.counts import term_counts
from evoweight.weighting.mixture import mixture_text
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import statistics_for

_OPTIMISM_OF_A_PART = 1.5


@dataclass
class ChannelSearch(PartSearch):
    problem: Training
    settings: ChannelSettings

    def run(self) -> SearchResult:
        channels = self.problem.channels
        if not can_validate(self.problem.targets.classes):
            unjudged = {"rows": len(self.problem.labels), "rival": FIXED_RECIPE, "evolved": False}
            return SearchResult(mixture_text(fixed_recipe(channels)), 0, [], unjudged)
        fitness = fitness_on_channels(self.problem, self.settings.max_rows, self.seed, self.threads)
        variation = Variation(self.settings, channels, has_factors=False)
        standard = {PLAIN_SUM: plain_sum(channels), FIXED_RECIPE: fixed_recipe(channels)}
        # A channel in which all rows are alike adds nothing to either.
        usable = {name: fitness.usable(mixture, self.threads) for name, mixture in standard.items()}
        judged = {name: said for name, parts in usable.items() if parts and (said := fitness.judge(parts))}
        details: Record = {"rows": len(fitness.targets.classes), "rival": PLAIN_SUM, "evolved": False}
        if PLAIN_SUM not in judged:
            return SearchResult(mixture_text(standard[PLAIN_SUM]), 0, [], details)
        if FIXED_RECIPE in judged and all(variation.allows((part,)) for part in usable[FIXED_RECIPE]):
            gain, error = fitness.gain(judged[FIXED_RECIPE], judged[PLAIN_SUM])
            details["rival"] = FIXED_RECIPE if gain > error else PLAIN_SUM
        start = self.prepare(fitness, variation, usable[PLAIN_SUM], usable[FIXED_RECIPE])
        winner, rival = self.winner(self.candidates([usable[PLAIN_SUM]]), start), details["rival"]
        gain, error = fitness.gain(winner.judgement, judged[rival])
        # The search has seen these rows, so their summed log-loss is optimistic: by some for each part that
        # it has tuned, and by the logarithm of the number of candidates that it chose among.
        optimism = (_OPTIMISM_OF_A_PART * len(winner.mixture) + np.log(len(self._tried))) / details["rows"]
        details |= {
            "evolved": bool(gain > optimism + error),
            "validation_gain": gain,
            "standard_error": error,
        }
        if details["evolved"]:
            mixture, assessment = winner.mixture, winner.judgement.assessment
        else:
            mixture = standard[rival]
            assessment = judged[rival].assessment._replace(formula=mixture_text(mixture))
        parts = part_costs(fitness, mixture, self.threads)
        return SearchResult(
            assessment.formula, assessment.fitness, self.history, details, self.front(), parts
        )


def fitness_on_channels(
    training: Training, most_rows: int, seed: int, threads: int, norm: str | None = None
) -> LooFitness:
    """The fitness, under the ridge that suits the plain sum. No kernel sees a label.

    With a `norm`, parts are joined side by side, and the joined rows are normalised by it.
    """
    rows = stratified_subset(training.targets.classes, most_rows, np.random.default_rng(seed))
    targets, names = training.targets.rows(rows), statistics_for(SYMBOLS)
    statistics = {
        name: learn_statistics(
            names, term_counts(words.values, words.layout, rows), None, "paper", words.layout
        )
        for name, words in training.channels.items()
        if words.layout
    }
    fitness = LooFitness(Blocks(training.channels, rows, statistics, norm), targets, ridge=1)
    usable = fitness.usable(plain_sum(training.channels), threads)
    blocks = [block for part in usable if (block := fitness.block(part.kernel))]
    if blocks and (kernel := fitness.kernel(blocks, [1] * len(blocks))) is not None:
        fitness.ridge = best_ridge(kernel, targets)
    return fitness
