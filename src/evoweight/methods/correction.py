"""Corrects predicted numbers by a rising curve, where held-out training rows show that it helps.

A regression's answers crowd toward the mean, and fall into gaps where no true value lies.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evoweight.evaluation.targets import Targets
from evoweight.methods.method import State

_MOST_KNOTS, _ROWS_A_KNOT, _FOLDS = 20, 20, 10
# Neighbouring knots are held together as if by this many rows.
_STIFFNESS = 2
_REWEIGHTINGS = 8


@dataclass(frozen=True)
class Correction:
    knots: np.ndarray
    shifts: np.ndarray
    """What is added at each knot. Beyond the ends, that of the nearest is."""

    @classmethod
    def learn(cls, held: np.ndarray, targets: Targets) -> tuple[Self | None, np.ndarray]:
        """With the held-out answers, each corrected by a curve that has not seen its group."""
        rows = np.flatnonzero(np.isfinite(held[:, 0]))
        known = targets.rows(rows)
        answers, truth = held[rows, 0], known.restored(known.values)[:, 0]
        if len(rows) < 2 * _ROWS_A_KNOT or known.group_numbers.max() < 2 or not np.ptp(answers):
            return None, held
        folds = (
            np.random.default_rng(0).permutation(known.group_numbers.max() + 1)[known.group_numbers] % _FOLDS
        )
        corrected = held.copy()
        for is_out in folds == np.unique(folds)[:, None]:
            corrected[rows[is_out], 0] = cls._fitted(answers[~is_out], truth[~is_out])(answers[is_out])
        gain, error = known.mean_and_error(abs(answers - truth) - abs(corrected[rows, 0] - truth))
        return (cls._fitted(answers, truth), corrected) if gain > error else (None, held)

    @classmethod
    def _fitted(cls, answers: np.ndarray, truth: np.ndarray) -> Self:
        """Least squares, with less weight on the rows that are far off."""
        blocks = np.array_split(np.sort(answers), int(np.clip(len(answers) // _ROWS_A_KNOT, 1, _MOST_KNOTS)))
        knots = np.unique([block.mean() for block in blocks])
        basis = np.column_stack([np.interp(answers, knots, unit) for unit in np.eye(len(knots))])
        steps, weights = np.diff(np.eye(len(knots)), axis=0), np.ones(len(answers))
        for _ in range(_REWEIGHTINGS):
            system = basis.T @ (weights[:, None] * basis) + _STIFFNESS * steps.T @ steps
            shifts = np.linalg.solve(system, basis.T @ (weights * (truth - answers)))
            errors = abs(truth - answers - basis @ shifts)
            weights = 1 / np.hypot(errors / (errors.mean() or 1), 0.5)
            weights /= weights.mean()
        return cls(knots, np.maximum.accumulate(knots + shifts) - knots)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return scores + np.interp(scores, self.knots, self.shifts)

    def state(self) -> State:
        return vars(self)
