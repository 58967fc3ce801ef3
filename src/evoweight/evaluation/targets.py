"""Labels as a ridge regression is fitted to them, and the loss by which its scores are judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np


@dataclass(frozen=True)
class Targets:
    classes: np.ndarray
    """Each row's class or other stratum, numbered from 0 with none unused."""
    groups: np.ndarray | None = None
    max_standard_error: ClassVar[float] = 0.007
    """The largest standard error under which pruning may judge. With few rows, a broad mixture does better
    than a short one that seems as good."""

    @property
    def values(self) -> np.ndarray:
        """(rows, columns)."""
        raise NotImplementedError

    @property
    def weights(self) -> np.ndarray:
        """Of the rows. Their mean is 1."""
        raise NotImplementedError

    def rows(self, rows: np.ndarray) -> Self:
        raise NotImplementedError

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """Each row's, as minus the logarithm of a likelihood."""
        raise NotImplementedError

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        """The slope of the mean loss by each score."""
        raise NotImplementedError

    def validation_score(self, held: np.ndarray) -> float:
        """Over the rows that have no NaN. It is at most 1, which is best."""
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
