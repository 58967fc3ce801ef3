"""The search that makes `rule`: it evolves a few indices, and keeps the plainest that the rows support."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evoweight.methods.group_answers import with_pooled_words
from evoweight.methods.method import Training, only
from evoweight.methods.quantities import Quantities
from evoweight.search.front import Assessment, front_of
from evoweight.search.part_search import PartSearch
from evoweight.search.problem import SearchResult
from evoweight.search.rule_fitness import RuleFitness
from evoweight.search.rule_variation import RuleVariation
from evoweight.search.settings import RuleSettings
from evoweight.weighting.indices import indices_in
from evoweight.weighting.mixture import Mixture, Part

_MOST_QUANTITIES = 400
_EFFORT_OF_THE_OBSCURE, _ONE_BREATH = 2.5, 2
"""A plain name is an effort of 1, and a ratio of two with one unit is 1.5."""


@dataclass
class RuleSearch(PartSearch):
    problem: Training
    settings: RuleSettings

    def run(self) -> SearchResult:
        training = with_pooled_words(self.problem) or self.problem
        rows = training.targets.subset(self.settings.max_rows, np.random.default_rng(self.seed))
        targets, cells = training.targets.rows(rows), only(training.channels).values
        quantities = self._quantities(cells, training)
        if not quantities.columns:
            return SearchResult("", 0, [], {"optimism": 0})
        values = quantities(cells[rows])
        # The best of so many useless names would gain about this much by luck (Foster and George 1994).
        # Rows are left out, which takes back about half of that.
        luck = np.log(1 + len(quantities.columns)) * np.sum(targets.weights**2) / len(rows) ** 2
        self.settings = self.settings.model_copy(update={"size_cost": float(luck / 2)})
        fitness = RuleFitness(
            quantities, values - values.mean(axis=0), targets, training.outcome.has_classes, self.settings
        )
        variation = RuleVariation(self.settings, fitness, quantities, values.mean(axis=0))
        self.prepare(fitness, variation)
        leader = self.leader(self.candidates(_grown(fitness, variation, luck / 2)), steps=0)
        plainest = _plainest(fitness, leader, self.assessments, quantities, luck)
        (score, formula, size), front = (
            fitness.judge(fitness.ranked(plainest)).assessment,
            front_of(self.assessments),
        )
        return SearchResult(
            formula, score, self.history, {"rows": len(rows), "optimism": float(size * luck)}, front
        )

    def _quantities(self, cells: np.ndarray, training: Training) -> Quantities:
        """Of a wide table, those that follow the labels most closely."""
        quantities = Quantities.learn(self.settings.source, cells, training.groups)
        if len(quantities.columns) <= _MOST_QUANTITIES:
            return quantities
        standard = ((values := quantities(cells)) - values.mean(axis=0)) / values.std(axis=0)
        explained = np.square(np.linalg.qr(training.targets.values)[0].T @ standard).sum(axis=0)
        return quantities.only(np.sort(np.argsort(-explained, kind="stable")[:_MOST_QUANTITIES]))


def _plainest(
    fitness: RuleFitness, leader: Mixture, tried: Iterable[Assessment], quantities: Quantities, luck: float
) -> Mixture:
    """The leader, unless a rule that can be said in one breath is about as good."""
    by_symbol = {
        symbol: column.quantity for symbol, column in zip(quantities.symbols, quantities.columns, strict=True)
    }

    def effort(rule: Mixture) -> float:
        indices = [
            [by_symbol[str(node)] for node in part.formula.nodes if node in by_symbol] for part in rule
        ]
        shares = sum(
            len(each) == 2 and each[0].is_amount and each[0].unit == each[1].unit != "" for each in indices
        )
        return (
            sum(1 if name.is_plain else _EFFORT_OF_THE_OBSCURE for each in indices for name in each)
            - shares / 2
        )

    def is_as_good(rule: Mixture) -> bool:
        loss, error = fitness.targets.mean_and_error(
            fitness.judge(rule).losses - fitness.judge(leader).losses
        )
        return loss <= (error + luck * (effort(leader) - effort(rule))) / 2

    rules = [tuple(map(Part, indices_in(each.formula))) for each in sorted(set(tried), reverse=True)]
    plain = (rule for rule in sorted(rules, key=effort) if effort(rule) <= min(_ONE_BREATH, effort(leader)))
    return next(filter(is_as_good, plain), leader)


def _grown(fitness: RuleFitness, variation: RuleVariation, size_cost: float) -> list[Mixture]:
    """The first population: promising indices, and then each time the step that pays best for its names."""

    def score(mixture: Mixture) -> float:
        fitness_of_it, _, size = fitness.judge(mixture).assessment
        return fitness_of_it - size_cost * size

    grown = max(rules := variation.longer(()), key=score)
    while (longer := variation.longer(grown)) and score(best := max(longer, key=score)) > score(grown):
        rules.append(grown := best)
    return list(dict.fromkeys(rules))
