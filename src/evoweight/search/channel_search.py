"""The search that makes `best`: which channels, how each is weighted, its kernel and its share.

Several searches each miss one fold of the training groups, and are judged there. The result is their mean.
It leaves the fixed recipe only as far as those unseen groups bear out.
"""

from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evoweight.data.covariates import COVARIATES
from evoweight.data.folds import Fold, can_validate, lenient_folds
from evoweight.data.layout import Layout
from evoweight.evaluation.results import FIXED_RECIPE, PLAIN_SUM
from evoweight.evaluation.targets import Targets
from evoweight.methods.covariates import factors_in, with_coded_covariates
from evoweight.methods.group_answers import with_pooled_words
from evoweight.methods.method import Channels, Training
from evoweight.methods.recipes import fixed_recipe, has_own_recipe, parts_by_place, plain_sum
from evoweight.methods.solvers.leave_out import LeftOut, best_ridge
from evoweight.search.blocks import Blocks
from evoweight.search.fold_search import FoldSearch
from evoweight.search.front import front_of
from evoweight.search.grammar import SYMBOLS
from evoweight.search.loo_fitness import FoldFitness, Judgement, LooFitness
from evoweight.search.problem import Record, Search, SearchResult, mean_history
from evoweight.search.pruning import part_costs
from evoweight.search.settings import ChannelSettings
from evoweight.search.shares import Prior
from evoweight.search.variation import Variation
from evoweight.support.threads import thread_map
from evoweight.weighting.counts import term_counts
from evoweight.weighting.mixture import Mixture, mixture_text, normalised
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import statistics_for

_SHARE_OF_TEXTBOOK, _SHARE_OF_PLACES, _SHARE_OF_PRODUCTS, _MOST_PRODUCTS = 0.4, 0.17, 0.2, 6
_PRIOR_DEVIATION = 0.8
_STEPS = (0.5, 0.75, 1)
"""Shares of the way from the recipe to what the searches found."""
_CAUTION = 0.5
"""The standard errors that are taken off a step's gain. A mean of searches is better than the single ones
whose gain is measured, so this can be small."""
_LEAST_SHARE = 0.015


class _Trial(NamedTuple):
    search: FoldSearch
    mixture: Mixture
    held: np.ndarray
    """For each step, the scores of the rows that the search has not seen."""


@dataclass
class ChannelSearch(Search):
    problem: Training
    settings: ChannelSettings

    def run(self) -> SearchResult:
        training, _ = with_coded_covariates(self.problem)
        recipe = fixed_recipe(training.channels)
        details: Record = {"rows": len(training.by_unit.labels), "rival": FIXED_RECIPE, "evolved": False}
        if not can_validate(training.by_unit.targets.classes):
            return SearchResult(mixture_text(recipe), 0, [], details)
        fitness = self._fitness_on(training)
        # A channel in which all rows are alike adds nothing.
        usable, details["rows"] = fitness.usable(recipe, self.threads), int(fitness.targets.units.max()) + 1
        if not (usable and (judged := fitness.judge(usable))):
            return SearchResult(mixture_text(recipe), 0, [], details)
        if not has_own_recipe(training.channels) and (
            plain := _plain_sum_if_as_good(fitness, judged, training.channels, self.threads)
        ):
            (fitness, usable, judged), recipe, details["rival"] = (
                plain,
                plain_sum(training.channels),
                PLAIN_SUM,
            )
        mixture, assessment = recipe, judged.assessment._replace(formula=mixture_text(recipe))
        if folds := _folds(fitness.targets, self.settings.folds, self.seed):
            trials = self._trials(fitness, folds, usable, training.channels)
            self.history = mean_history([trial.search.history for trial in trials])
            step, losses = _best_step(fitness.targets, judged.losses, trials, folds)
            gain, error = fitness.targets.mean_and_error(judged.losses - losses)
            details |= {"step": step, "validation_gain": gain, "standard_error": error}
            found = _blend(usable, [trial.mixture for trial in trials], step, self.settings.max_formulas)
            ridges = fitness.ridge, fmean(trial.search.problem.ridge for trial in trials)
            moved = fitness.with_ridge(float(np.interp(step, (0, 1), ridges)))
            if gain > _CAUTION * error and (final := moved.judge(found)):
                # By so much, the rows that chose the mixture flatter it.
                optimism = max(0.0, fitness.targets.mean(losses - final.losses))
                details |= {"evolved": True, "optimism": optimism}
                fitness, mixture, assessment = moved, found, final.assessment
        front, parts = _front(fitness, mixture, self.threads), part_costs(fitness, mixture, self.threads)
        return SearchResult(assessment.formula, assessment.fitness, self.history, details, front, parts)

    def _trials(
        self, fitness: LooFitness, folds: list[Fold], recipe: Mixture, channels: Channels
    ) -> list[_Trial]:
        start, variation = (
            self._start(fitness, recipe, channels),
            Variation(self.settings, channels, has_factors=False),
        )
        fitness.prior = Prior.of(start, _PRIOR_DEVIATION)
        each = self.settings.model_copy(update={"evaluations": -(-self.settings.evaluations // len(folds))})
        searches = [
            FoldSearch(
                FoldFitness(fitness, seen),
                each,
                self.seed * len(folds) + at,
                self.threads,
                self.journal,
                self.is_random,
                (at, len(folds)),
            )
            for at, (seen, _) in enumerate(folds)
        ]
        # All start before any goes on, since new parts push the first ones out of the cache.
        starts = []
        for search in searches:
            starts.append(search.tuned(start))
            search.problem.block.cache_clear()
        usual, trials = fitness.kernel_of(recipe), []
        for search, tuned, (_, unseen) in zip(searches, starts, folds, strict=True):
            mixture = search.evolved(recipe, tuned, variation)
            search.problem.block.cache_clear()
            kernel, ridges = fitness.kernel_of(mixture), (fitness.ridge, search.problem.ridge)

            def held_at(
                step: float, kernel: np.ndarray = kernel, ridges: tuple = ridges, unseen: np.ndarray = unseen
            ) -> np.ndarray:
                return LeftOut(
                    step * kernel + (1 - step) * usual,
                    float(np.interp(step, (0, 1), ridges)),
                    fitness.targets,
                ).held[unseen]

            trials.append(_Trial(search, mixture, np.array(list(thread_map(held_at, _STEPS, self.threads)))))
        return trials

    def _start(self, fitness: LooFitness, recipe: Mixture, channels: Channels) -> Mixture:
        """Every channel gets a chance, even if the recipe has no use for it."""
        offered = (
            (recipe, 1 - _SHARE_OF_TEXTBOOK),
            (plain_sum(channels), _SHARE_OF_TEXTBOOK),
            (parts_by_place(channels), _SHARE_OF_PLACES),
            (_products(recipe, channels), _SHARE_OF_PRODUCTS),
        )
        return normalised(
            part._replace(share=part.share * share)
            for parts, share in offered
            for part in fitness.usable(parts, self.threads)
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


def _plain_sum_if_as_good(
    fitness: LooFitness, of_recipe: Judgement, channels: Channels, threads: int
) -> tuple[LooFitness, Mixture, Judgement] | None:
    """With the fitness under its own ridge. A recipe for other channels must lead by a standard error."""
    if not (usable := fitness.usable(plain_sum(channels), threads)):
        return None
    fitness = fitness.with_ridge(best_ridge(fitness.kernel_of(usable), fitness.targets))
    if not (judged := fitness.judge(usable)):
        return None
    gain, error = fitness.gain(of_recipe, judged)
    return (fitness, usable, judged) if gain <= error else None


def _products(recipe: Mixture, channels: Channels) -> Mixture:
    """The recipe's heaviest parts, times each of the first few covariates."""
    factors = factors_in(channels)[:_MOST_PRODUCTS]
    parts = sorted((part for part in recipe if part.channel != COVARIATES), key=lambda part: -part.share)
    heaviest = parts[: _MOST_PRODUCTS // max(len(factors), 2)]
    return tuple(part._replace(factor=factor) for factor in factors for part in heaviest)


def _folds(targets: Targets, count: int, seed: int) -> list[Fold]:
    """None, unless each leaves a search rows to validate on."""

    def can_search(rows: Targets) -> bool:
        answers = np.unique(rows.units, return_index=True)[1]
        return (
            can_validate(rows.classes[answers])
            and rows.group_numbers.max() > 0
            and rows.values.std(axis=0).any()
        )

    folds = lenient_folds(targets.classes, targets.groups, count, seed)
    return folds if all(can_search(targets.rows(seen)) for seen, _ in folds) else []


def _best_step(
    targets: Targets, usual: np.ndarray, trials: list[_Trial], folds: list[Fold]
) -> tuple[float, np.ndarray]:
    """With each row's loss under it, from the search that has not seen the row. `usual` are the recipe's."""
    held = np.empty((len(_STEPS), *targets.values.shape))
    for trial, (_, unseen) in zip(trials, folds, strict=True):
        held[:, unseen] = trial.held

    def sure_gain(losses: np.ndarray) -> float:
        gain, error = targets.mean_and_error(usual - losses)
        return gain - _CAUTION * error

    return max(zip(_STEPS, map(targets.losses, held), strict=True), key=lambda pair: sure_gain(pair[1]))


def _blend(recipe: Mixture, found: list[Mixture], step: float, most: int) -> Mixture:
    """The heaviest parts of the searches' mean, so far along the way from the recipe."""
    weighed = [(recipe, 1 - step), *((normalised(mixture), step / len(found)) for mixture in found)]
    parts = normalised(
        part._replace(share=part.share * share) for mixture, share in weighed for part in mixture
    )
    heaviest = sorted(parts, key=lambda part: -part.share)[:most]
    return normalised(part for part in heaviest if part.share >= min(_LEAST_SHARE, heaviest[0].share))


def _front(fitness: LooFitness, mixture: Mixture, threads: int) -> list[Record]:
    """Shorter formulas, which lack the lightest parts."""
    parts = sorted(fitness.usable(mixture, threads), key=lambda part: -part.share)
    shorter = (normalised(parts[:count]) for count in range(1, len(parts) + 1))
    return front_of(each.assessment for each in thread_map(fitness.judge, shorter, threads) if each)


def fitness_on_channels(training: Training, most_rows: int, seed: int, threads: int) -> LooFitness:
    """The fitness, under the ridge that suits the fixed recipe. No kernel sees a label."""
    rows = training.targets.subset(most_rows, np.random.default_rng(seed))
    targets, names = training.targets.rows(rows), statistics_for(SYMBOLS)
    statistics = {
        name: learn_statistics(
            names, term_counts(features.values, features.layout, rows), None, "paper", features.layout
        )
        for name, features in training.channels.items()
        if features.layout
    }
    statistics |= {
        name: learn_statistics(
            {"moments"}, features.values[rows], None, "paper", Layout(features.values.shape[1])
        )
        for name, features in training.channels.items()
        if not features.layout
    }
    fitness = LooFitness(Blocks(training.channels, rows, [statistics], None), targets, ridge=1)
    if recipe := fitness.usable(fixed_recipe(training.channels), threads):
        fitness.ridge = best_ridge(fitness.kernel_of(recipe), targets)
    return fitness
