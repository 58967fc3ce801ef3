"""One member, or several joined by a rule, on a table's columns or on reduced words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.members.rules import MemberScores, fuse
from evoweight.methods.members.settings import MEMBERS, Recipe, Sizes, member_cost, members_of, new_member
from evoweight.methods.method import Channels, Classifier, Method, State, Training, only
from evoweight.methods.solvers.settings import MOST_FORMULAS, svm_cost
from evoweight.support.cost import Cost, Size
from evoweight.support.threads import thread_map
from evoweight.weighting.reduction import Reduction, project
from evoweight.weighting.weigher import Weigher


class Ensemble(Method):
    kind: Literal["ensemble"] = "ensemble"
    recipe: str | Recipe
    sizes: Sizes
    reduction: Reduction | None = None
    """If it is given words."""

    @classmethod
    def of(cls, recipe: Any, sizes: Sizes, reduction: Reduction | None = None) -> "Ensemble":
        return cls(recipe=recipe, sizes=sizes.read_by(members_of(recipe)), reduction=reduction)

    @property
    def code(self) -> list[str]:
        return [*super().code, *(MEMBERS[name].partition(":")[0] for name in members_of(self.recipe))]

    def fit(self, training: Training) -> "TrainedEnsemble":
        ((channel, features),) = training.channels.items()
        cells, weighting, projection = features.values, None, None
        if self.reduction:
            formula = training.formulas[channel]["formula"]
            weighting, projection = self.reduction.learn(formula, features, training.labels)
            cells = project(weighting, projection, cells)
        names, classes = np.unique(training.labels, return_inverse=True)
        coding = ColumnCoding.learn(cells)
        X = coding(cells)

        def train(name: str) -> tuple[Any, np.ndarray]:
            member = new_member(name, self.sizes).fit(X, classes, training.groups)
            # Only a rule needs held-out scores, and they cost another fit.
            if self.recipe == name:
                return member, np.empty((0, len(names)))
            return member, member.held_out(X, classes, training.groups)

        wanted = members_of(self.recipe)
        members = dict(zip(wanted, thread_map(train, wanted, training.threads), strict=True))
        return TrainedEnsemble(names, self.recipe, coding, members, weighting, projection)

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        stored = state["ensemble"]
        recipe = stored["method"]
        if not isinstance(recipe, str):
            recipe = Recipe.parse({"members": recipe, "rule": stored["rule"]})
        members = {
            name: (new_member(name, Sizes()).restored(member["state"], len(classes)), member["held"])
            for name, member in stored["members"].items()
        }
        weighting = state["weighting"] and Weigher.restored(state["weighting"])
        coding = ColumnCoding(**stored["encoder"])
        return TrainedEnsemble(classes, recipe, coding, members, weighting, state["projection"])

    def cost(self, sizes: Sequence[Size]) -> Cost:
        size, words = sizes[0], Cost()
        if self.reduction:
            size, words = size._replace(columns=self.reduction.components), svm_cost(size, MOST_FORMULAS)
        costs = [member_cost(name, self.sizes, size) for name in members_of(self.recipe)]
        seconds = words.seconds + sum(cost.seconds for cost in costs)
        return replace(costs[0], seconds=seconds, mb=words.mb + sum(cost.mb for cost in costs))


@dataclass(frozen=True)
class TrainedEnsemble(Classifier):
    classes: np.ndarray
    recipe: str | Recipe
    coding: ColumnCoding
    members: dict[str, tuple[Any, np.ndarray]]
    """Each with its held-out scores, which say how to standardise its scores."""
    weighting: Weigher | None = None
    projection: Any = None

    def scores(self, channels: Channels) -> np.ndarray:
        X = self._coded(channels)
        scores = {name: MemberScores(held, m.class_scores(X)) for name, (m, held) in self.members.items()}
        return fuse(self.recipe, scores).new

    def held_out(self, training: Training) -> np.ndarray:
        X, classes = self._coded(training.channels), np.searchsorted(self.classes, training.labels)
        held = {
            name: known if len(known) else member.held_out(X, classes, training.groups)
            for name, (member, known) in self.members.items()
        }
        return fuse(self.recipe, {name: MemberScores(rows, rows) for name, rows in held.items()}).new

    def _coded(self, channels: Channels) -> np.ndarray:
        values = only(channels).values
        return self.coding(project(self.weighting, self.projection, values) if self.weighting else values)

    def state(self) -> State:
        named: State = {"method": self.recipe}
        if isinstance(self.recipe, Recipe):
            named = {"method": self.recipe.members, "rule": self.recipe.rule}
        members = {name: {"state": m.state_, "held": held} for name, (m, held) in self.members.items()}
        ensemble = {**named, "encoder": vars(self.coding), "members": members}
        weighting = self.weighting and self.weighting.state()
        return {"weighting": weighting, "projection": self.projection, "ensemble": ensemble}
