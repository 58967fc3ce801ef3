"""The baseline for words of series: minus the Euclidean distance to each class's nearest series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from evoweight.methods.method import Channels, Classifier, Method, State, Training, only
from evoweight.support.cost import Cost, Size


class NearestNeighbour(Method):
    sentence = "the nearest training series by Euclidean distance"
    kind: Literal["nearest_neighbour"] = "nearest_neighbour"

    def fit(self, training: Training) -> Classifier:
        series = only(training.channels).values
        length = int(np.median(list(map(len, series))))
        return Neighbours(training.columns, training.targets.classes, _stretched(series, length), length)

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        return Neighbours(classes, **state["neighbours"])

    def cost(self, sizes: Sequence[Size]) -> Cost:
        samples, rows, values, classes = sizes[0]
        return Cost(samples * rows * values * 1e-9, samples * (values * 4e-5 + rows * 1.6e-5 / classes))


@dataclass(frozen=True)
class Neighbours(Classifier):
    classes: np.ndarray
    numbers: np.ndarray
    """The number of each known series' class."""
    known: np.ndarray
    length: int

    def scores(self, channels: Channels) -> np.ndarray:
        return self._nearest(_stretched(only(channels).values, self.length))

    def held_out(self, training: Training) -> np.ndarray:
        groups = np.arange(len(self.known)) if training.groups is None else training.groups
        return self._nearest(self.known, groups)

    def _nearest(self, new: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        columns = []
        for rows in np.arange(len(self.classes))[:, None] == self.numbers:
            distances = scipy.spatial.distance.cdist(new, self.known[rows])
            if groups is not None:
                distances[groups[:, None] == groups[rows]] = np.inf
            columns.append(-distances.min(axis=1))
        return np.column_stack(columns)

    def state(self) -> State:
        return {"neighbours": {"numbers": self.numbers, "known": self.known, "length": self.length}}


def _stretched(many: Sequence[np.ndarray], length: int) -> np.ndarray:
    def one(series: np.ndarray) -> np.ndarray:
        steps = np.linspace(0, len(series) - 1, length)
        return np.concatenate([np.interp(steps, np.arange(len(series)), channel) for channel in series.T])

    return np.array(list(map(one, many)))
