"""Uses the order of classes, where held-out training rows show that it helps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evoweight.evaluation.agreement import kappa, of_all_rows
from evoweight.evaluation.calibration import Calibration
from evoweight.methods.method import State

_WEIGHT_OF_CLASSES = 0.1


@dataclass(frozen=True)
class Grading:
    """A class scores higher, the nearer it lies to the expected grade."""

    calibration: Calibration
    places: np.ndarray
    factor: float
    offset: float
    """They give the expected grades the mean and the spread of the true ones."""

    @classmethod
    def learn(
        cls, held: np.ndarray, classes: np.ndarray, ranks: np.ndarray
    ) -> tuple[Self | None, np.ndarray]:
        """With the held-out scores as they then are."""
        is_held, places = np.isfinite(held).all(axis=1), np.argsort(np.argsort(ranks))
        if len(places) < 3 or not is_held.any():
            return None, held
        plain, truth = held[is_held], places[classes[is_held]].astype(float)
        calibration = Calibration.learn(plain, classes[is_held], np.bincount(classes))
        expected = calibration(plain) @ places
        factor = float(truth.std() / (expected.std() or 1))
        grading = cls(calibration, places, factor, float(truth.mean() - factor * expected.mean()))
        graded = held.copy()
        graded[is_held] = grading(plain)
        kappas = [of_all_rows(kappa, truth, places[of[is_held].argmax(axis=1)]) for of in (graded, held)]
        return (grading, graded) if kappas[0] > kappas[1] else (None, held)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        chances = self.calibration(scores)
        grades = (self.factor * chances @ self.places + self.offset).clip(0, self.places.max())
        return _WEIGHT_OF_CLASSES * np.log(chances + 1e-6) - np.square(grades[:, None] - self.places)

    def state(self) -> State:
        return vars(self) | {"calibration": vars(self.calibration)}

    @classmethod
    def restored(cls, state: State) -> Self:
        fields: State = {**state, "calibration": Calibration(**state["calibration"])}
        return cls(**fields)
