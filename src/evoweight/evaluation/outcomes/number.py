"""A number, such as a size or a concentration. A model gives one score, which is its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from evoweight.data.labels import number_strata
from evoweight.evaluation.agreement import OF_NUMBERS, of_all_rows, r2
from evoweight.evaluation.conformal import upper_bound
from evoweight.evaluation.outcome import Outcome, Printed
from evoweight.evaluation.targets import Targets

LEVEL_OF_PREDICTIONS = 0.9
# The loss is smooth for errors under this share of the mean error.
_SMOOTH = 0.5


@dataclass(frozen=True)
class Limits:
    """Turns answers into intervals, as (rows, 2)."""

    half_width: float
    median: float
    """That of the training labels: the answer of a model that knows nothing."""

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return scores + np.array([-1, 1]) * self.half_width


class Number(Outcome):
    kind: Literal["number"] = "number"
    figures = ("predicted", "bland_altman")
    has_classes = False

    def strata(self, labels: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        return number_strata(labels.astype(float), groups)

    def columns(self, labels: np.ndarray) -> np.ndarray:
        return np.array(["value"])

    def targets(self, labels: np.ndarray, groups: np.ndarray | None = None) -> Targets:
        return NumberTargets(self.strata(labels, groups), groups, numbers=labels.astype(float))

    def decoded(self, scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return scores[:, 0]

    def sureness(self, scores: np.ndarray) -> np.ndarray:
        return np.zeros(len(scores))

    def calibration(self, held: np.ndarray, targets: Targets, columns: np.ndarray) -> Limits:
        numbers, is_held = targets.restored(targets.values)[:, 0], ~np.isnan(held[:, 0])
        errors, groups = abs(held[:, 0] - numbers)[is_held], targets.group_numbers[is_held]
        return Limits(upper_bound(errors, groups, 1 - LEVEL_OF_PREDICTIONS), float(np.median(numbers)))

    def restored_calibration(self, state: Mapping[str, Any]) -> Limits:
        return Limits(**state)

    def calibrated(self, calibration: Limits, scores: np.ndarray) -> dict[str, np.ndarray]:
        return {"limits": calibration(scores)}

    def learned(self, calibration: Limits) -> dict[str, float]:
        return {"median": calibration.median}

    def printed(self, scores: np.ndarray, columns: np.ndarray, calibration: Any, in_full: bool) -> Printed:
        values = np.hstack([scores, calibration(scores)]) if calibration else scores
        return list(zip(("value", "low", "high"), values.T, strict=False))

    def measures(self, truth: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        return {name: of_all_rows(of, truth.astype(float), scores[:, 0]) for name, of in OF_NUMBERS.items()}

    def gain_of_part(self, truth: np.ndarray, columns: np.ndarray, added: np.ndarray) -> float:
        """Its covariance with the truth."""
        return float(np.mean(((numbers := truth.astype(float)) - numbers.mean()) * added[:, 0]))


@dataclass(frozen=True, kw_only=True)
class NumberTargets(Targets):
    numbers: np.ndarray
    # A measurement may be far less noisy than a class.
    ridges = (0.001, 0.003, *Targets.ridges)

    @cached_property
    def scale(self) -> tuple[float, float]:
        return float(self.numbers.mean()), float(self.numbers.std()) or 1

    @cached_property
    def values(self) -> np.ndarray:
        return ((self.numbers - self.scale[0]) / self.scale[1])[:, None]

    @cached_property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.numbers))

    def rows(self, rows: np.ndarray) -> Self:
        return replace(super().rows(rows), numbers=self.numbers[rows])

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """As for errors with Laplace's distribution, whose width is fitted. Outliers then count little."""
        sizes = self._sizes(scores)
        return sizes / sizes.mean() - 1 + np.log(sizes.mean() / self._sizes(0 * scores).mean())

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        errors, sizes = (scores - self.values)[:, 0], self._sizes(scores)
        by_softness = _SMOOTH**2 * abs(errors).mean() * np.mean(1 / sizes) * np.sign(errors)
        return ((errors / sizes + by_softness) / sizes.sum())[:, None]

    def fitness(self, losses: np.ndarray) -> float:
        """The share of the error of always answering the mean that is removed."""
        return float(1 - np.exp(self.mean(losses)))

    def aligned(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        """The regression line. It never falls, as a falling line would be luck."""
        factor = max(0, float(np.mean((scores - scores.mean()) * self.values) / (scores.var() or 1)))
        return factor, -factor * scores.mean(axis=0)

    def validation_score(self, held: np.ndarray) -> float:
        """R squared."""
        is_held = ~np.isnan(held[:, 0])
        return float(np.nan_to_num(of_all_rows(r2, self.numbers[is_held], held[is_held, 0])))

    def _sizes(self, scores: np.ndarray) -> np.ndarray:
        errors = abs(scores - self.values)[:, 0]
        return np.hypot(errors, _SMOOTH * errors.mean() + 1e-12)
