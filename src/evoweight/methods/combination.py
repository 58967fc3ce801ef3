"""An ensemble whose members were scored before. Each channel holds one member's scores."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evoweight.methods.members.rules import MemberScores, fuse
from evoweight.methods.members.settings import Recipe
from evoweight.methods.method import Channels, Classifier, Method, Training


class Combination(Method):
    kind: Literal["combination"] = "combination"
    recipe: Recipe

    def fit(self, training: Training) -> Classifier:
        """The training rows of a channel are the member's held-out scores."""
        return Combined(training.columns, self.recipe, training.channels)


@dataclass(frozen=True)
class Combined(Classifier):
    classes: np.ndarray
    recipe: Recipe
    held: Channels

    def scores(self, channels: Channels) -> np.ndarray:
        members = {name: MemberScores(self.held[name].values, new.values) for name, new in channels.items()}
        return fuse(self.recipe, members).new

    def held_out(self, training: Training) -> np.ndarray:
        return self.scores(self.held)
