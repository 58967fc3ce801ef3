"""The search that makes `best`: which channels, how each is weighted, its kernel and its share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evoweight.data.covariates import COVARIATES
from evoweight.data.folds import can_validate
from evoweight.evaluation.results import FIXED_RECIPE, PLAIN_SUM
from evoweight.methods.covariates import factors_in, with_coded_covariates
from evoweight.methods.group_answers import with_pooled_words
from evoweight.methods.method import Channels, Training
from evoweight.methods.recipes import fixed_recipe, plain_sum
from evoweight.methods.solvers.leave_out import best_ridge
from evoweight.search.blocks import Blocks
from evoweight.search.grammar import SYMBOLS
from evoweight.search.loo_fitness import LooFitness
from evoweight.search.part_search import PartSearch
from evoweight.search.problem import Record, SearchResult
from evoweight.search.pruning import part_costs
from evoweight.search.settings import ChannelSettings
from evoweight.search.shares import tuned_shares, usual_shares
from evoweight.search.variation import Variation
from evoweight.weighting.counts import term_counts
from evoweight.weighting.mixture import Mixture, mixture_text, normalised
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import statistics_for

_SHARE_OF_TEXTBOOK, _SHARE_OF_PRODUCTS, _MOST_PRODUCTS = 0.4, 0.2, 6
_FIRST_RIDGE, _TUNING_STEPS = 0.05, 15
_OPTIMISM_OF_A_PART = 1.5
# Intervals and thresholds allow for somewhat more optimism than the verdict does.
_CAUTION = 1.5


@dataclass
class ChannelSearch(PartSearch):
    problem: Training
    settings: ChannelSettings

    def run(self) -> SearchResult:
        training, _ = with_coded_covariates(self.problem)
        channels = training.channels
        if not can_validate(training.by_unit.targets.classes):
            unjudged = {"rows": len(training.by_unit.labels), "rival": FIXED_RECIPE, "evolved": False}
            return SearchResult(mixture_text(fixed_recipe(channels)), 0, [], unjudged)
        fitness = self._fitness_on(training)
        variation = Variation(self.settings, channels, has_factors=False)
        standard = {PLAIN_SUM: plain_sum(channels), FIXED_RECIPE: fixed_recipe(channels)}
        # A channel in which all rows are alike adds nothing to either.
        usable = {name: fitness.usable(mixture, self.threads) for name, mixture in standard.items()}
        judged = {name: said for name, parts in usable.items() if parts and (said := fitness.judge(parts))}
        details: Record = {"rows": int(fitness.targets.units.max()) + 1, "rival": PLAIN_SUM, "evolved": False}
        if PLAIN_SUM not in judged:
            return SearchResult(mixture_text(standard[PLAIN_SUM]), 0, [], details)
        if FIXED_RECIPE in judged and all(variation.allows((part,)) for part in usable[FIXED_RECIPE]):
            gain, error = fitness.gain(judged[FIXED_RECIPE], judged[PLAIN_SUM])
            details["rival"] = FIXED_RECIPE if gain > error else PLAIN_SUM
        textbook = (part._replace(share=part.share * _SHARE_OF_TEXTBOOK) for part in usable[PLAIN_SUM])
        products = fitness.usable(_products(usable[FIXED_RECIPE], channels), self.threads)
        further = (part._replace(share=part.share * _SHARE_OF_PRODUCTS) for part in products)
        start = normalised([*usable[FIXED_RECIPE], *textbook, *further])
        if not self.is_random:
            fitness.ridge, shares = self.journal.recall("ridge", lambda: _ridge_and_shares(fitness, start))
            start = tuple(part._replace(share=share) for part, share in zip(start, shares, strict=True))
        self.prepare(fitness, variation)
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
            details["optimism"] = float(min(gain, _CAUTION * optimism))
        else:
            mixture = standard[rival]
            assessment = judged[rival].assessment._replace(formula=mixture_text(mixture))
        parts = part_costs(fitness, mixture, self.threads)
        return SearchResult(
            assessment.formula, assessment.fitness, self.history, details, self.front(), parts
        )

    def _fitness_on(self, training: Training) -> LooFitness:
        """For groups, the search judges pooled scores or pooled words: whichever suits the fixed recipe."""
        trainings = filter(None, [training, with_pooled_words(training)])
        fitnesses = [
            fitness_on_channels(t, self.settings.max_rows, self.seed, self.threads) for t in trainings
        ]

        def of_recipe(fitness: LooFitness) -> float:
            parts = fitness.usable(fixed_recipe(training.channels), self.threads)
            return judged.assessment.fitness if parts and (judged := fitness.judge(parts)) else -np.inf

        return max(fitnesses, key=of_recipe) if len(fitnesses) > 1 else fitnesses[0]


def _products(recipe: Mixture, channels: Channels) -> Mixture:
    """The recipe's heaviest parts, times each of the first few covariates."""
    factors = factors_in(channels)[:_MOST_PRODUCTS]
    parts = sorted((part for part in recipe if part.channel != COVARIATES), key=lambda part: -part.share)
    heaviest = parts[: _MOST_PRODUCTS // max(len(factors), 2)]
    return tuple(part._replace(factor=factor) for factor in factors for part in heaviest)


def _ridge_and_shares(fitness: LooFitness, mixture: Mixture) -> tuple[float, list[float]]:
    """Under too small a ridge, a useless channel would get a large share, only to dilute the others."""
    blocks = (fitness.block(part.kernel, 0) for part in mixture)
    kernels: list[Any] = [block and fitness.kernel([block], [1]) for block in blocks]
    # The ridge is the share of one more kernel, by which every row is like itself alone.
    kernels.append(np.diag(1 / fitness.targets.weights).astype(np.float32))
    ridge = max(fitness.ridge, _FIRST_RIDGE)
    start, usual = np.append([part.share for part in mixture], ridge), np.append(usual_shares(mixture), ridge)
    least = fitness.targets.ridges[0]
    try:
        *shares, added = tuned_shares(kernels, start, usual, least, fitness.targets, _TUNING_STEPS)
    except np.linalg.LinAlgError:
        *shares, added = start / start.sum()
    return float((least + added) / (1 - added)), list(map(float, shares))


def fitness_on_channels(training: Training, most_rows: int, seed: int, threads: int) -> LooFitness:
    """The fitness, under the ridge that suits the plain sum. No kernel sees a label."""
    rows = training.targets.subset(most_rows, np.random.default_rng(seed))
    targets, names = training.targets.rows(rows), statistics_for(SYMBOLS)
    statistics = {
        name: learn_statistics(
            names, term_counts(features.values, features.layout, rows), None, "paper", features.layout
        )
        for name, features in training.channels.items()
        if features.layout
    }
    fitness = LooFitness(Blocks(training.channels, rows, [statistics], None), targets, ridge=1)
    usable = fitness.usable(plain_sum(training.channels), threads)
    blocks = [block for part in usable if (block := fitness.block(part.kernel, 0))]
    if blocks and (kernel := fitness.kernel(blocks, [1] * len(blocks))) is not None:
        fitness.ridge = best_ridge(kernel, targets)
    return fitness
