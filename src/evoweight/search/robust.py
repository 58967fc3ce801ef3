"""The robust search: it starts from the standard schemes, races its candidates, and never returns worse."""

import random
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.folds import halves, stratified_folds, stratified_subset
from evoweight.search.final_choice import choose
from evoweight.search.journal import Journal
from evoweight.search.loo_fitness import Assessment, Candidate, LooFitness, View
from evoweight.search.problem import Outcome, Problem, Record, Reporter
from evoweight.search.settings import RobustSettings
from evoweight.search.trees import seeded
from evoweight.search.variation import SYMBOLS, Variation
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map
from evoweight.weighting.formula import Formula, nodes_of, size_of, weighting_text
from evoweight.weighting.schemes import SCHEMES, resolve
from evoweight.weighting.statistics import SUPERVISED, learn_statistics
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


class RobustSearch:
    def __init__(
        self, problem: Problem, settings: RobustSettings, seed: int, threads: int, journal: Journal
    ) -> None:
        self._journal = journal
        self._settings, self._seed, self._threads = settings, seed, threads
        rng = np.random.default_rng(seed)
        if len(problem.classes) > settings.max_rows:
            problem = problem.rows(stratified_subset(problem.classes, settings.max_rows, rng))
        self._problem = problem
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
        self._front: dict[int, Assessment] = {}

    def run(self, report: Reporter) -> Outcome:
        standard = self._standard_schemes()
        population = self._survivors([m for m in standard.values() if self._variation.allows(m.candidate)])
        population = population or self._survivors(list(standard.values()))
        history = [self._record(0, population)]
        report(history[-1])
        idle = 0
        while len(self._tried) < self._settings.evaluations and idle < self._settings.patience:
            leader = population[0]
            population = self._survivors(population + self._assessed(self._race(population, len(history))))
            idle = 0 if population[0].score > leader.score + _LEAST_PROGRESS else idle + 1
            history.append(self._record(len(history), population))
            report(history[-1])
        schemes = {name: member.assessment for name, member in standard.items()}
        evolved = [m.assessment for m in population if all(m is not scheme for scheme in standard.values())]
        del self._fitness, self._looks  # The final choice needs the memory of their caches.
        chosen, fitness, choice = choose(
            self._problem, schemes, evolved, self._settings, self._seed, self._threads
        )
        return Outcome(
            chosen, fitness, history, {"rows": len(self._problem.classes), **choice}, self._pareto_front()
        )

    def _standard_schemes(self) -> dict[str, Member]:
        def member(name: str) -> Member | None:
            return self._member(self._fitness.as_candidate(resolve(name)))

        members = zip(SCHEMES, thread_map(member, SCHEMES, self._threads), strict=True)
        usable = {name: member for name, member in members if member}
        if not usable:
            raise InputError("no formula tells these samples apart: check that their counts differ")
        self._tried.update(member.candidate for member in usable.values())
        self._extend_front(list(usable.values()))
        return usable

    def _race(self, population: list[Member], generation: int) -> list[Candidate]:
        """Breed, and keep the children that gain most over their parents on a third of the rows."""
        births = []
        with seeded(self._seed, generation):
            for _ in range(min(self._settings.children, self._settings.evaluations - len(self._tried))):
                # The population is sorted, so the lowest place drawn wins the tournament.
                parent = population[min(random.choices(range(len(population)), k=_TOURNAMENT))]
                mate = random.choice(population)
                if child := self._variation.child(
                    parent.candidate, mate.candidate, lambda c: c not in self._tried
                ):
                    self._tried.add(child)
                    births.append((child, parent))
        look = self._looks[generation % len(self._looks)]
        wanted = list(
            dict.fromkeys([*(parent.candidate for _, parent in births), *(child for child, _ in births)])
        )
        seen = dict(zip(wanted, thread_map(partial(self._assess, look), wanted, self._threads), strict=True))
        promise = {
            child: parent.score + self._score(after) - (self._score(before) if before else 0)
            for child, parent in births
            for before, after in [(seen[parent.candidate], seen[child])]
            if after
        }
        return sorted(promise, key=lambda child: -promise[child])[: self._settings.promoted]

    def _assessed(self, candidates: list[Candidate]) -> list[Member]:
        members = [member for member in thread_map(self._member, candidates, self._threads) if member]
        self._extend_front(members)
        return members

    def _assess(self, look: LooFitness, candidate: Candidate) -> Assessment | None:
        def compute() -> Any:
            found = look.assess(candidate)
            return found and [found.fitness, [formula.nodes for formula in found.weighting]]

        stored = self._journal.recall(([self._fitness, *self._looks].index(look), candidate), compute)
        return stored and Assessment(stored[0], tuple(Formula(tuple(nodes)) for nodes in stored[1]))

    def _member(self, candidate: Candidate) -> Member | None:
        assessment = self._assess(self._fitness, candidate)
        return assessment and Member(candidate, assessment, self._score(assessment))

    def _score(self, assessment: Assessment) -> float:
        return assessment.fitness - self._settings.size_cost * size_of(assessment.weighting)

    def _survivors(self, members: list[Member]) -> list[Member]:
        return sorted(members, key=lambda member: -member.score)[: self._settings.population]

    def _extend_front(self, members: list[Member]) -> None:
        for _, assessment, _ in members:
            size = size_of(assessment.weighting)
            if size not in self._front or assessment.fitness > self._front[size].fitness:
                self._front[size] = assessment

    def _pareto_front(self) -> list[Record]:
        front: list[Record] = []
        for size, (fitness, weighting) in sorted(self._front.items()):
            if not front or fitness > front[-1]["fitness"]:
                front.append({"size": size, "fitness": fitness, "formula": weighting_text(weighting)})
        return front

    def _record(self, generation: int, population: list[Member]) -> Record:
        return {
            "generation": generation,
            "evaluations": len(self._tried),
            "best_fitness": population[0].assessment.fitness,
            "mean_fitness": fmean(member.assessment.fitness for member in population),
            "mean_size": fmean(size_of(member.assessment.weighting) for member in population),
            "best_formula": weighting_text(population[0].assessment.weighting),
        }


def _views(problem: Problem, seed: int) -> list[View]:
    """Two halves of the rows. Each is judged under statistics from the labels of the other."""
    names = statistics_for([*SYMBOLS, *nodes_of(formula for name in SCHEMES for formula in resolve(name))])

    def learn(wanted: set[str], rows: np.ndarray | slice) -> dict[str, np.ndarray]:
        counts, classes = problem.counts[rows], problem.classes[rows]
        return learn_statistics(wanted, counts, classes, problem.weighting.class_reduction, problem.layout)

    unsupervised = learn(names - set(SUPERVISED), slice(None))
    return [
        View(unsupervised | learn(names & set(SUPERVISED), seen), unseen)
        for seen, unseen in halves(problem.classes, problem.groups, seed)
    ]


def _look(problem: Problem, views: list[View], rows: np.ndarray) -> LooFitness:
    within = [View(view.statistics, np.flatnonzero(np.isin(rows, view.unseen))) for view in views]
    return LooFitness(problem.rows(rows), within)
