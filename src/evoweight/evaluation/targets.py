"""Labels as a ridge regression is fitted to them, and the loss by which its scores are judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import scipy

from evoweight.data.folds import stratified_subset

_LONGEST_STEP = 9.0


@dataclass(frozen=True)
class Targets:
    classes: np.ndarray
    """Each row's class or other stratum, numbered from 0 with none unused."""
    groups: np.ndarray | None = None
    max_standard_error: ClassVar[float] = 0.007
    """The largest standard error under which pruning may judge. With few rows, a broad mixture does better
    than a short one that seems as good."""
    ridges: ClassVar[tuple[float, ...]] = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
    """Those to choose from, for a centred kernel with a mean diagonal of 1."""

    @property
    def values(self) -> np.ndarray:
        """(rows, columns)."""
        raise NotImplementedError

    @property
    def weights(self) -> np.ndarray:
        """Of the rows. Their mean is 1."""
        raise NotImplementedError

    @property
    def units(self) -> np.ndarray:
        """For each row, the number of the answer that it counts toward."""
        return np.arange(len(self.classes))

    @property
    def scale(self) -> tuple[float, float]:
        """The score that a value of 0 stands for, and what a step of 1 is worth."""
        return 0, 1

    def restored(self, values: np.ndarray) -> np.ndarray:
        """A model's scores are on the labels' own scale. `losses` and `slopes` take them standardised."""
        return self.scale[0] + self.scale[1] * values

    def standardised(self, scores: np.ndarray) -> np.ndarray:
        """A row without scores gets the mean of the others."""
        is_known = np.isfinite(scores).all(axis=1)
        usual = scores[is_known].mean(axis=0) if is_known.any() else 0
        return (np.where(is_known[:, None], scores, usual) - self.scale[0]) / self.scale[1]

    def rows(self, rows: np.ndarray) -> Self:
        classes = np.unique(self.classes[rows], return_inverse=True)[1]
        return replace(self, classes=classes, groups=None if self.groups is None else self.groups[rows])

    def subset(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """About so many rows, or all, that stand for the rest."""
        return stratified_subset(self.classes, size, rng)

    def aligned(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        """The factor and the offsets that bring scores on any scale nearest to the labels."""
        raise NotImplementedError

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """Each row's, as minus the logarithm of a likelihood."""
        raise NotImplementedError

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        """The slope of the mean loss by each score."""
        raise NotImplementedError

    def worsened(self, held: np.ndarray, loss: float) -> np.ndarray:
        """Held-out scores, moved away from the truth until their mean loss is higher by so much.

        Rows that have guided a search then behave more like new ones.
        """
        rows = np.flatnonzero(np.isfinite(held).all(axis=1))
        known, errors = self.rows(rows), held - self.restored(self.values)

        def loss_at(step: float) -> float:
            return known.mean(known.losses(known.standardised((held + step * errors)[rows])))

        wanted, step = loss_at(0) + loss, _LONGEST_STEP
        if loss_at(step) > wanted:
            step = scipy.optimize.brentq(lambda at: loss_at(at) - wanted, 0, step, xtol=1e-3)
        return held + step * errors

    def validation_score(self, held: np.ndarray) -> float:
        """Of a model's scores, over the rows that have no NaN. It is at most 1, which is best."""
        raise NotImplementedError

    def fitness(self, losses: np.ndarray) -> float:
        """For classes, this is about the probability that the true class gets."""
        return float(np.exp(-self.mean(losses)))

    @cached_property
    def group_numbers(self) -> np.ndarray:
        if self.groups is None:
            return np.arange(len(self.classes))
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def together(self) -> Sequence[np.ndarray]:
        """The rows of the groups that have several, as (groups, rows) for each size of group.

        Copies make hundreds of small groups, which are too many to solve one by one.
        """
        order = np.argsort(self.group_numbers, kind="stable")
        sizes = np.bincount(self.group_numbers)[self.group_numbers[order]]
        return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes[sizes > 1])]

    def mean(self, of_rows: np.ndarray) -> float:
        return float(self.weights @ of_rows) / len(of_rows)

    def mean_and_error(self, of_rows: np.ndarray) -> tuple[float, float]:
        """The standard error takes each group as one observation."""
        deviations = self.weights * (of_rows - self.mean(of_rows)) / len(of_rows)
        return self.mean(of_rows), float(np.linalg.norm(np.bincount(self.group_numbers, deviations)))
