"""One member, or several joined by a rule, on a table's columns or on reduced words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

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
        names, classes = training.columns, training.targets.classes

        def train(name: str) -> TrainedMember:
            member = new_member(name, self.sizes)
            coding = member.coding_of(cells, training.groups)
            member.fit(X := coding(cells), classes, training.groups)
            # Only a rule needs held-out scores, and they cost another fit.
            if self.recipe == name:
                return TrainedMember(member, coding, np.empty((0, len(names))))
            return TrainedMember(member, coding, member.held_out(X, classes, training.groups))

        wanted = members_of(self.recipe)
        members = dict(zip(wanted, thread_map(train, wanted, training.threads), strict=True))
        return TrainedEnsemble(names, self.recipe, members, weighting, projection)

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        stored = state["ensemble"]
        recipe = stored["method"]
        if not isinstance(recipe, str):
            recipe = Recipe.parse({"members": recipe, "rule": stored["rule"]})
        members = {
            name: TrainedMember(
                new_member(name, Sizes()).restored(member["state"], len(classes)),
                # Before version 3 of the model file, all members had one coding.
                ColumnCoding(**member.get("encoder") or stored["encoder"]),
                member["held"],
            )
            for name, member in stored["members"].items()
        }
        weighting = state["weighting"] and Weigher.restored(state["weighting"])
        return TrainedEnsemble(classes, recipe, members, weighting, state["projection"])

    def cost(self, sizes: Sequence[Size]) -> Cost:
        size, words = sizes[0], Cost()
        if self.reduction:
            size, words = size._replace(columns=self.reduction.components), svm_cost(size, MOST_FORMULAS)
        costs = [member_cost(name, self.sizes, size) for name in members_of(self.recipe)]
        seconds = words.seconds + sum(cost.seconds for cost in costs)
        return replace(costs[0], seconds=seconds, mb=words.mb + sum(cost.mb for cost in costs))


class TrainedMember(NamedTuple):
    member: Any
    coding: ColumnCoding
    held: np.ndarray
    """Its held-out scores, which say how to standardise its scores. A lone member keeps none."""


@dataclass(frozen=True)
class TrainedEnsemble(Classifier):
    classes: np.ndarray
    recipe: str | Recipe
    members: dict[str, TrainedMember]
    weighting: Weigher | None = None
    projection: Any = None

    def coding_of(self, channel: str) -> ColumnCoding:
        """Its first member's."""
        return next(iter(self.members.values())).coding

    def scores(self, channels: Channels) -> np.ndarray:
        cells = self._cells(channels)
        scores = {
            name: MemberScores(held, member.class_scores(coding(cells)))
            for name, (member, coding, held) in self.members.items()
        }
        return fuse(self.recipe, scores).new

    def mapped(self, channels: Channels) -> Iterator[np.ndarray]:
        yield self.coding_of("")(self._cells(channels))

    def held_out(self, training: Training) -> np.ndarray:
        cells, classes = self._cells(training.channels), training.targets.classes
        held = {
            name: known if len(known) else member.held_out(coding(cells), classes, training.groups)
            for name, (member, coding, known) in self.members.items()
        }
        return fuse(self.recipe, {name: MemberScores(rows, rows) for name, rows in held.items()}).new

    def _cells(self, channels: Channels) -> np.ndarray:
        values = only(channels).values
        return project(self.weighting, self.projection, values) if self.weighting else values

    def state(self) -> State:
        named: State = {"method": self.recipe}
        if isinstance(self.recipe, Recipe):
            named = {"method": self.recipe.members, "rule": self.recipe.rule}
        members = {
            name: {"state": member.state_, "encoder": vars(coding), "held": held}
            for name, (member, coding, held) in self.members.items()
        }
        weighting = self.weighting and self.weighting.state()
        return {
            "weighting": weighting,
            "projection": self.projection,
            "ensemble": named | {"members": members},
        }
