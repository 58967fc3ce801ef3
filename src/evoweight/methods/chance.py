"""The floor of every table: a random guess, in which each class is as likely as among the training rows."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import xxhash

from evoweight.methods.method import Channels, Classifier, Method, State, Training, only


class Chance(Method):
    kind: Literal["chance"] = "chance"

    def fit(self, training: Training) -> Classifier:
        return Guess(*np.unique(training.labels, return_counts=True))

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        return Guess(classes, state["sizes"])


@dataclass(frozen=True)
class Guess(Classifier):
    classes: np.ndarray
    sizes: np.ndarray

    def scores(self, channels: Channels) -> np.ndarray:
        return self._drawn(only(channels).values, 0)

    def held_out(self, training: Training) -> np.ndarray:
        return self._drawn(only(training.channels).values, 1)

    def _drawn(self, rows: Any, seed: int) -> np.ndarray:
        """A row's content seeds its draw, so that the rows beside it change nothing."""
        texts = (repr((row.toarray() if hasattr(row, "toarray") else row).ravel().tolist()) for row in rows)
        generators = (
            np.random.default_rng([seed, xxhash.xxh3_64_intdigest(text.encode())]) for text in texts
        )
        return np.array([rng.gumbel(np.log(self.sizes)) for rng in generators])

    def state(self) -> State:
        return {"sizes": self.sizes}
