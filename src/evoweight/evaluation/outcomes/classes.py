"""Classes without an order. A model gives a score for each, and the highest wins."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import scipy
from pydantic import Field

from evoweight.data.labels import arranged
from evoweight.evaluation.calibration import Calibration
from evoweight.evaluation.decision import DecidingCalibration, threshold_for
from evoweight.evaluation.metrics import lead_of_truth, macro_f1, measure
from evoweight.evaluation.outcome import Outcome, Printed
from evoweight.evaluation.targets import Targets

_SHARPNESSES = (0.1, 100)
# The chance that a label is noise. Without it, all kernels that separate the rows would be equally good.
_NOISE = 0.02
_USUAL_SPREAD, _ALIGNING_STEPS = 0.3, 3


class Classes(Outcome):
    kind: Literal["classes"] = "classes"
    figures = ("confusion", "roc")
    order: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    sensitivity: float | None = Field(default=None, gt=0, lt=1)
    specificity: float | None = Field(default=None, gt=0, lt=1)

    def strata(self, labels: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        return labels

    def columns(self, labels: np.ndarray) -> np.ndarray:
        return np.unique(labels)

    def targets(self, labels: np.ndarray, groups: np.ndarray | None = None) -> Targets:
        return ClassTargets(np.unique(labels, return_inverse=True)[1], groups)

    def decoded(self, scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return columns[scores.argmax(axis=1)]

    def arranged(self, labels: Iterable[Any]) -> list[Any]:
        return arranged(labels, self.order)

    def is_positive(self, labels: np.ndarray) -> np.ndarray:
        return np.isin(labels.astype(str), self.positive)

    def sureness(self, scores: np.ndarray) -> np.ndarray:
        return scores.max(axis=1)

    def calibration(self, held: np.ndarray, targets: Targets, columns: np.ndarray) -> Calibration:
        is_held = ~np.isnan(held).any(axis=1)
        held, classes, groups = held[is_held], targets.classes[is_held], targets.group_numbers[is_held]
        calibration = Calibration.learn(held, classes, np.bincount(targets.classes))
        if not self.positive:
            return calibration
        is_positive = self.is_positive(columns)
        threshold = threshold_for(
            calibration(held) @ is_positive, is_positive[classes], groups, self.sensitivity, self.specificity
        )
        return DecidingCalibration(**vars(calibration), is_positive=is_positive, threshold=threshold)

    def restored_calibration(self, state: Mapping[str, Any]) -> Calibration:
        return (DecidingCalibration if self.positive else Calibration)(**state)

    def calibrated(self, calibration: Any, scores: np.ndarray) -> dict[str, np.ndarray]:
        calls = {"called_positive": calibration.calls(scores)} if self.positive else {}
        return {"probabilities": calibration(scores), **calls}

    def learned(self, calibration: Any) -> dict[str, float]:
        return {"threshold": calibration.threshold} if self.positive else {}

    def printed(self, scores: np.ndarray, columns: np.ndarray, calibration: Any, in_full: bool) -> Printed:
        by_class = dict(zip(columns, (calibration(scores) if in_full else scores).T, strict=True))
        printed = [("label", self.decoded(scores, columns))]
        printed += ((str(label), by_class[label]) for label in self.arranged(columns))
        return [*printed, ("positive", calibration.calls(scores))] if in_full and self.positive else printed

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

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """The log-loss of each row, less the least that it could be."""
        logs = scipy.special.log_softmax(self._sharpness(scores) * scores, axis=1)
        return np.einsum("ij,ij->i", self._truth, np.log(self._truth) - logs)

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        sharpness = self._sharpness(scores)
        errors = scipy.special.softmax(sharpness * scores, axis=1) - self._truth
        return errors * (sharpness * self.weights / len(scores))[:, None]

    def aligned(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        """Each class then gets its share of the probabilities."""
        means = np.average(scores, axis=0, weights=self.weights)
        factor = _USUAL_SPREAD / (float((scores - means).std()) or 1)
        offsets = -factor * means
        for _ in range(_ALIGNING_STEPS):
            sharpness = max(1, self._sharpness(shifted := factor * scores + offsets))
            chances = scipy.special.softmax(sharpness * shifted, axis=1)
            offsets -= np.log(len(means) * np.average(chances, axis=0, weights=self.weights)) / sharpness
        return factor, offsets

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
