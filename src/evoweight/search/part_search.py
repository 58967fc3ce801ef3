"""Evolves mixtures of parts: it races children on some of the rows, and tunes the leader's shares."""

import random
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from evoweight.evaluation.targets import Targets
from evoweight.search.front import Assessment
from evoweight.search.loo_fitness import Judgement, LooFitness, SubsetFitness
from evoweight.search.problem import Search
from evoweight.search.settings import PartSettings
from evoweight.search.trees import seeded
from evoweight.search.variation import Variation
from evoweight.support.threads import thread_map
from evoweight.weighting.mixture import Mixture, Part, normalised

_SUBSETS = 3
_LEAST_ROWS_TO_RACE, _LEAST_UNITS_TO_RACE = 450, 18
_TOURNAMENT = 3
_LEAST_PROGRESS = 1e-4
_LEAST_SHARE = 0.02
_TUNING_STEPS = 4


class Fitness(Protocol):
    targets: Targets

    def judge(self, mixture: Mixture, at_hand: Collection[Part] = ()) -> Judgement | None: ...
    def tuned(self, mixture: Mixture, steps: int, threads: int) -> Mixture: ...


class Breeding(Protocol):
    def child(self, parent: Mixture, mate: Mixture, tried: Container[Mixture]) -> Mixture | None: ...
    def allows(self, mixture: Mixture) -> bool: ...


class Candidate(NamedTuple):
    mixture: Mixture
    assessment: Assessment
    score: float
    """Fitness, less the cost of its size."""


Births = dict[Mixture, Candidate]
"""Children, each with the candidate that it is raced against."""


@dataclass
class PartSearch(Search):
    settings: PartSettings

    def prepare(self, fitness: Fitness, variation: Breeding) -> None:
        self._fitness, self._variation = fitness, variation
        self._subsets, units = [fitness], fitness.targets.units
        are_many = len(units) >= _LEAST_ROWS_TO_RACE and units.max() >= _LEAST_UNITS_TO_RACE
        if are_many and isinstance(fitness, LooFitness):
            classes = fitness.targets.classes[np.unique(units, return_index=True)[1]]
            shuffled = np.random.default_rng(self.seed).permutation(len(classes))
            by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
            thirds = (np.flatnonzero(np.isin(units, by_class[start::_SUBSETS])) for start in range(_SUBSETS))
            self._subsets = [SubsetFitness(fitness, rows) for rows in thirds]
        self._tried: set[Mixture] = set()
        self._merged: set[frozenset[Part]] = set()
        self.assessments: list[Assessment] = []

    def candidates(self, mixtures: Sequence[Mixture]) -> list[Candidate | None]:
        """The mixtures as candidates, each judged on all rows."""
        assessments = list(
            thread_map(lambda mixture: self._assess(self._fitness, mixture), mixtures, self.threads)
        )
        self.assessments += filter(None, assessments)
        return [
            assessment and Candidate(mixture, assessment, self._score(assessment))
            for mixture, assessment in zip(mixtures, assessments, strict=True)
        ]

    def leader(self, candidates: Iterable[Candidate | None], *recipes: Mixture, steps: int) -> Mixture:
        """Evolution starts from the `candidates`, and from the `recipes` after so many `steps` of tuning."""
        standard = list(filter(None, candidates))
        self._tried.update(candidate.mixture for candidate in standard)
        allowed = [first for first in standard if self._variation.allows(first.mixture)] or standard
        self._stock = list(dict.fromkeys(part.kernel for candidate in allowed for part in candidate.mixture))
        for recipe in () if self.is_random else recipes:
            allowed += self._tuned((part for part in recipe if self._variation.allows((part,))), steps)
        population = self._survivors(allowed)
        self._record(population)
        idle = 0
        while len(self._tried) < self.settings.evaluations and idle < self.settings.patience:
            leader, tried = population[0], len(self._tried)
            population = self._next(population)
            is_busy = (
                len(self._tried) > tried
                if self.is_random
                else population[0].score > leader.score + _LEAST_PROGRESS
            )
            idle = 0 if is_busy else idle + 1
            self._record(population)
        self._subsets = []  # What follows needs the memory of their caches.
        return population[0].mixture

    def _next(self, population: list[Candidate]) -> list[Candidate]:
        with seeded(self.seed, len(self.history)):
            count = min(self.settings.children, self.settings.evaluations - len(self._tried))
            births = self._drawn(population[0], count) if self.is_random else self._bred(population, count)
        children = list(filter(None, self.candidates(self._promoted(births, population))))
        population = self._survivors(population + children)
        if self.is_random:
            return population
        # Kernels add, so the leader can take up what each child has gained over its parent.
        parts = {part.kernel: part for part in population[0].mixture}
        for child in (child for child in children if child.score > births[child.mixture].score):
            inherited = {part.kernel for part in births[child.mixture].mixture}
            parts = {
                part.kernel: part._replace(share=part.share / 2)
                for part in child.mixture
                if part.kernel not in inherited
            } | parts
        return self._survivors(population + self._tuned(parts.values(), _TUNING_STEPS))

    def _bred(self, population: list[Candidate], count: int) -> Births:
        births: Births = {}
        for _ in range(count):
            # The population is sorted, so the lowest place drawn wins the tournament.
            parent = population[min(random.choices(range(len(population)), k=_TOURNAMENT))]
            if child := self._variation.child(parent.mixture, random.choice(population).mixture, self._tried):
                self._tried.add(child)
                births[child] = parent
        return births

    def _drawn(self, leader: Candidate, count: int) -> Births:
        """Each brings one new part, as a child does, and takes others from the rest and from the standard."""
        assert isinstance(self._variation, Variation)
        new = list(filter(None, (self._variation.random_part() for _ in range(count))))
        others = [part for part in (*new, *self._stock) if self._variation.allows((part,))]
        mixtures = (self._variation.random_mixture(part, others) for part in new)
        births = {mixture: leader for mixture in mixtures if mixture not in self._tried}
        self._tried.update(births)
        return births

    def _promoted(self, births: Births, population: list[Candidate]) -> list[Mixture]:
        """The children whose gain over their parents, on a third of the rows, promises them a place."""
        subset = self._subsets[len(self.history) % len(self._subsets)]
        pairs = list(
            dict.fromkeys(
                [
                    *((p.mixture, p.mixture) for p in births.values()),
                    *((c, p.mixture) for c, p in births.items()),
                ]
            )
        )
        assessments = thread_map(lambda pair: self._assess(subset, *pair), pairs, self.threads)
        scores = {
            pair: self._score(assessment)
            for pair, assessment in zip(pairs, assessments, strict=True)
            if assessment
        }
        promise = {
            child: parent.score + scores[child, parent.mixture] - scores.get((parent.mixture,) * 2, 0)
            for child, parent in births.items()
            if (child, parent.mixture) in scores
        }
        least = population[-1].score if len(population) == self.settings.population else -np.inf
        ranked = sorted(promise, key=lambda child: -promise[child])[: self.settings.promoted]
        return [child for child in ranked if promise[child] > least]

    def _tuned(self, parts: Iterable[Part], steps: int) -> list[Candidate]:
        """The best mixture of these parts, unless they have been tuned before."""
        mixture = normalised(parts)
        if not mixture or (kernels := frozenset(part.kernel for part in mixture)) in self._merged:
            return []

        def shares() -> list[float]:
            tuned = {part.kernel: part.share for part in self._fitness.tuned(mixture, steps, self.threads)}
            # Plain floats, as a checkpoint gives back. NumPy's would make other keys for the same mixtures.
            return [float(tuned.get(part.kernel, 0)) for part in mixture]

        pairs = zip(mixture, self.recall(("shares", mixture), shares), strict=True)
        ranked = sorted((part._replace(share=share) for part, share in pairs), key=lambda part: -part.share)
        kept = normalised(part for part in ranked[: self.settings.max_formulas] if part.share >= _LEAST_SHARE)
        self._merged.add(kernels)
        return list(filter(None, self.candidates([kept]))) if kept else []

    def _assess(self, fitness: Fitness, mixture: Mixture, parent: Mixture = ()) -> Assessment | None:
        def compute() -> Any:
            judgement = fitness.judge(mixture, [part.kernel for part in parent])
            return judgement and judgement.assessment

        place = [self._fitness, *self._subsets].index(fitness)
        stored = self.recall((place, mixture, parent if place else ()), compute)
        return stored and Assessment(*stored)

    def _score(self, assessment: Assessment) -> float:
        return assessment.fitness - self.settings.size_cost * assessment.size

    def _survivors(self, candidates: list[Candidate]) -> list[Candidate]:
        """The next population.

        Of candidates that differ only in their numbers, one is kept, so that parents stay diverse.
        """
        by_shape: dict[frozenset, Candidate] = {}
        for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
            shapes = (part.kernel._replace(formula=part.formula.shape) for part in candidate.mixture)
            by_shape.setdefault(frozenset(shapes), candidate)
        return list(by_shape.values())[: self.settings.population]

    def _record(self, population: list[Candidate]) -> None:
        self.record(
            len(self._tried), population[0].assessment, [candidate.assessment for candidate in population]
        )
