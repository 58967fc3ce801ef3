"""Classes without an order. A model gives a score for each, and the highest wins."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import scipy

from evoweight.evaluation.calibration import Calibration
from evoweight.evaluation.metrics import lead_of_truth, macro_f1, measure
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.targets import Targets

_SHARPNESSES = (0.1, 100)
# The chance that a label is noise. Without it, all kernels that separate the rows would be equally good.
_NOISE = 0.02


class Classes(Outcome):
    kind: Literal["classes"] = "classes"
    figures = ("confusion", "roc")

    def strata(self, labels: np.ndarray) -> np.ndarray:
        return labels

    def columns(self, labels: np.ndarray) -> np.ndarray:
        return np.unique(labels)

    def targets(self, labels: np.ndarray, groups: np.ndarray | None = None) -> Targets:
        return ClassTargets(np.unique(labels, return_inverse=True)[1], groups)

    def decoded(self, scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return columns[scores.argmax(axis=1)]

    def calibration(self, held: np.ndarray, targets: Targets) -> Calibration:
        is_held = ~np.isnan(held).any(axis=1)
        return Calibration.learn(held[is_held], targets.classes[is_held], np.bincount(targets.classes))

    def restored_calibration(self, state: Mapping[str, Any]) -> Calibration:
        return Calibration(**state)

    def measures(self, truth: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        return measure(truth, columns, scores)

    def gain_of_part(self, truth: np.ndarray, columns: np.ndarray, added: np.ndarray) -> float:
        return lead_of_truth(truth, columns, added)


class ClassTargets(Targets):
    @cached_property
    def values(self) -> np.ndarray:
        return np.eye(self.classes.max() + 1)[self.classes]

    @cached_property
    def weights(self) -> np.ndarray:
        """Every class weighs the same, as in macro-F1."""
        sizes = np.bincount(self.classes)
        return len(self.classes) / (len(sizes) * sizes[self.classes])

    def rows(self, rows: np.ndarray) -> Self:
        classes = np.unique(self.classes[rows], return_inverse=True)[1]
        return replace(self, classes=classes, groups=None if self.groups is None else self.groups[rows])

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """The log-loss of each row, less the least that it could be."""
        logs = scipy.special.log_softmax(self._sharpness(scores) * scores, axis=1)
        return np.einsum("ij,ij->i", self._truth, np.log(self._truth) - logs)

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        sharpness = self._sharpness(scores)
        errors = scipy.special.softmax(sharpness * scores, axis=1) - self._truth
        return errors * (sharpness * self.weights / len(scores))[:, None]

    def validation_score(self, held: np.ndarray) -> float:
        """The macro-F1."""
        is_held = ~np.isnan(held).any(axis=1)
        return macro_f1(self.classes[is_held], held[is_held].argmax(axis=1))

    @cached_property
    def _truth(self) -> np.ndarray:
        count = self.classes.max() + 1
        return (1 - _NOISE) * np.eye(count)[self.classes] + _NOISE / count

    def _sharpness(self, scores: np.ndarray) -> float:
        """The factor that turns these scores into the best logarithms of probabilities."""

        def slope(logarithm: float) -> float:
            errors = scipy.special.softmax(np.exp(logarithm) * scores, axis=1) - self._truth
            return self.weights @ np.einsum("ij,ij->i", errors, scores)

        low, high = np.log(_SHARPNESSES)
        if slope(low) >= 0 or slope(high) <= 0:
            return _SHARPNESSES[int(slope(low) < 0)]
        return float(np.exp(scipy.optimize.brentq(slope, low, high, xtol=1e-3)))
