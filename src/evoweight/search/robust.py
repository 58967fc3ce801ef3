"""The robust search: it starts from the standard schemes, races its candidates, and never returns worse."""

import random
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.folds import halves, stratified_folds, stratified_subset
from evoweight.search.final_choice import choose
from evoweight.search.loo_fitness import Candidate, LooFitness, View
from evoweight.search.problem import Assessment, Outcome, Problem, Record, Search
from evoweight.search.settings import RobustSettings
from evoweight.search.trees import seeded
from evoweight.search.variation import SYMBOLS, Variation
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Formula, nodes_of, size_of, weighting_text
from evoweight.weighting.schemes import SCHEMES, resolve
from evoweight.weighting.statistics import SUPERVISED
from evoweight.weighting.terminals import statistics_for

_LOOKS = 3
_LEAST_ROWS_TO_RACE = 450
_TOURNAMENT = 3
_LEAST_PROGRESS = 1e-4


class Member(NamedTuple):
    candidate: Candidate
    assessment: Assessment
    score: float
    """Fitness, less the cost of its size."""


@dataclass
class RobustSearch(Search):
    settings: RobustSettings

    def __post_init__(self) -> None:
        problem, settings, seed = self.problem, self.settings, self.seed
        rng = np.random.default_rng(seed)
        if len(problem.classes) > settings.max_rows:
            self.problem = problem = problem.rows(stratified_subset(problem.classes, settings.max_rows, rng))
        # The final choice needs these folds; better to learn now that they are infeasible.
        stratified_folds(problem.classes, problem.groups, settings.folds, seed, "folds")
        views = _views(problem, seed)
        self._fitness = LooFitness(problem, views)
        self._looks = [self._fitness]
        if len(problem.classes) >= _LEAST_ROWS_TO_RACE:
            shuffled = rng.permutation(len(problem.classes))
            by_class = shuffled[np.argsort(problem.classes[shuffled], kind="stable")]
            self._looks = [_look(problem, views, np.sort(by_class[start::_LOOKS])) for start in range(_LOOKS)]
        self._variation = Variation(settings, problem.layout)
        self._tried: set[Candidate] = set()
        self._assessments: list[Assessment] = []

    def run(self) -> Outcome:
        standard = self._standard_schemes()
        population = self._survivors([m for m in standard.values() if self._variation.allows(m.candidate)])
        population = population or self._survivors(list(standard.values()))
        self._record(population)
        idle = 0
        while len(self._tried) < self.settings.evaluations and idle < self.settings.patience:
            leader = population[0]
            population = self._survivors(population + self._assessed(self._race(population)))
            idle = 0 if population[0].score > leader.score + _LEAST_PROGRESS else idle + 1
            self._record(population)
        schemes = {name: member.assessment for name, member in standard.items()}
        evolved = [m.assessment for m in population if all(m is not scheme for scheme in standard.values())]
        del self._fitness, self._looks  # The final choice needs the memory of their caches.
        chosen, fitness, choice = choose(
            self.problem, schemes, evolved, self.settings, self.seed, self.threads
        )
        details = {"rows": len(self.problem.classes), **choice}
        return Outcome(chosen, fitness, self.history, details, self._pareto_front())

    def _standard_schemes(self) -> dict[str, Member]:
        def member(name: str) -> Member | None:
            return self._member(self._fitness.as_candidate(resolve(name)))

        members = zip(SCHEMES, thread_map(member, SCHEMES, self.threads), strict=True)
        usable = {name: member for name, member in members if member}
        if not usable:
            raise InputError("no formula tells these samples apart: check that their counts differ")
        self._tried.update(member.candidate for member in usable.values())
        self._assessments += (member.assessment for member in usable.values())
        return usable

    def _race(self, population: list[Member]) -> list[Candidate]:
        """Breed, and keep the children that gain most over their parents on a third of the rows."""
        births, generation = dict[Candidate, Member](), len(self.history)
        with seeded(self.seed, generation):
            for _ in range(min(self.settings.children, self.settings.evaluations - len(self._tried))):
                # The population is sorted, so the lowest place drawn wins the tournament.
                parent = population[min(random.choices(range(len(population)), k=_TOURNAMENT))]
                mate = random.choice(population)
                if child := self._variation.child(parent.candidate, mate.candidate, self._tried):
                    self._tried.add(child)
                    births[child] = parent
        look = self._looks[generation % len(self._looks)]
        wanted = list(dict.fromkeys([*(parent.candidate for parent in births.values()), *births]))
        seen = dict(zip(wanted, thread_map(partial(self._assess, look), wanted, self.threads), strict=True))
        scores = {candidate: self._score(found) for candidate, found in seen.items() if found}
        promise = {
            child: parent.score + scores[child] - scores.get(parent.candidate, 0)
            for child, parent in births.items()
            if child in scores
        }
        return sorted(promise, key=lambda child: -promise[child])[: self.settings.promoted]

    def _assessed(self, candidates: list[Candidate]) -> list[Member]:
        members = [member for member in thread_map(self._member, candidates, self.threads) if member]
        self._assessments += (member.assessment for member in members)
        return members

    def _assess(self, look: LooFitness, candidate: Candidate) -> Assessment | None:
        def compute() -> Any:
            found = look.assess(candidate)
            return found and [found.fitness, [formula.nodes for formula in found.weighting]]

        stored = self.journal.recall(([self._fitness, *self._looks].index(look), candidate), compute)
        return stored and Assessment(stored[0], tuple(Formula(tuple(nodes)) for nodes in stored[1]))

    def _member(self, candidate: Candidate) -> Member | None:
        assessment = self._assess(self._fitness, candidate)
        return assessment and Member(candidate, assessment, self._score(assessment))

    def _score(self, assessment: Assessment) -> float:
        return assessment.fitness - self.settings.size_cost * size_of(assessment.weighting)

    def _survivors(self, members: list[Member]) -> list[Member]:
        return sorted(members, key=lambda member: -member.score)[: self.settings.population]

    def _pareto_front(self) -> list[Record]:
        front: list[Record] = []
        for fitness, weighting in sorted(self._assessments, key=lambda a: (size_of(a.weighting), -a.fitness)):
            if not front or fitness > front[-1]["fitness"]:
                size, formula = size_of(weighting), weighting_text(weighting)
                front.append({"size": size, "fitness": fitness, "formula": formula})
        return front

    def _record(self, population: list[Member]) -> None:
        self.record(len(self._tried), population[0].assessment, [member.assessment for member in population])


def _views(problem: Problem, seed: int) -> list[View]:
    """Two halves of the rows. Each is judged under statistics from the labels of the other."""
    names = statistics_for([*SYMBOLS, *nodes_of(formula for name in SCHEMES for formula in resolve(name))])
    unsupervised = problem.statistics(names - set(SUPERVISED), slice(None))
    return [
        View(unsupervised | problem.statistics(names & set(SUPERVISED), seen), unseen)
        for seen, unseen in halves(problem.classes, problem.groups, seed)
    ]


def _look(problem: Problem, views: list[View], rows: np.ndarray) -> LooFitness:
    within = [View(view.statistics, np.flatnonzero(np.isin(rows, view.unseen))) for view in views]
    return LooFitness(problem.rows(rows), within)
