"""How far values change along a contrast, with errors that take each group as one observation."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from evoweight.evaluation.bootstrap import LEVEL

_LEAST_FREEDOM = 1.5


class Contrast(NamedTuple):
    steps: np.ndarray
    """For each row: 1 for a class and 0 for the others, or else the label in some unit."""
    weights: np.ndarray
    groups: np.ndarray
    """Numbered from 0."""

    @classmethod
    def of_class(cls, label: str, labels: np.ndarray, groups: np.ndarray) -> "Contrast":
        """Each of the other classes counts alike, however many samples it has."""
        _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        weights = np.where(labels == label, 1, 1 / max(1, len(sizes) - 1)) / sizes[classes]
        return cls((labels == label).astype(float), weights, groups)

    def fitted(self, values: np.ndarray) -> "Slopes":
        """A weighted regression of each column on the steps. Its error is the jackknife's over groups."""
        shares = self.weights / self.weights.sum()
        steps, centred = self.steps - shares @ self.steps, values - shares @ values
        by_group = sparse.csr_array((shares, (self.groups, np.arange(len(shares)))))
        terms = (
            np.ones((len(steps), 1)),
            steps[:, None],
            np.square(steps)[:, None],
            centred,
            steps[:, None] * centred,
        )
        sums = [by_group @ each for each in terms]
        # The first row has all groups, and each further one lacks a group.
        mass, step, square, value, product = (
            each.sum(axis=0) - np.vstack([0 * each[0], each]) for each in sums
        )
        with np.errstate(all="ignore"):
            variances = square * mass - step**2
            slope, *others = (product * mass - step * value) / np.where(variances > 1e-12, variances, np.nan)
            error = np.sqrt(len(others) - 1) * np.std(others, axis=0)
            # A few large groups, or a class that has few, leave few degrees of freedom.
            leverages = np.square(by_group @ abs(steps))
            freedom = leverages.sum() ** 2 / np.square(leverages).sum() - 1
        residuals = centred - steps[:, None] * slope
        # A small class may by chance lack the outliers of a skewed value. All rows set its least error.
        least = residuals.std(axis=0) * np.linalg.norm(shares * steps) / (shares @ np.square(steps) or 1)
        error = np.maximum(error, least + 1e-12) if freedom >= _LEAST_FREEDOM else np.full_like(slope, np.nan)
        starts = shares @ values - slope * (shares @ self.steps)
        return Slopes(slope, error, float(freedom), starts, residuals, np.sqrt(shares @ np.square(residuals)))


class Slopes(NamedTuple):
    """One for each column."""

    slope: np.ndarray
    error: np.ndarray
    """NaN if the groups are too few."""
    freedom: float
    start: np.ndarray
    """The value at step 0."""
    residuals: np.ndarray
    spread: np.ndarray
    """Their standard deviation."""

    @property
    def margin(self) -> np.ndarray:
        """Half of the 95% interval."""
        return special.stdtrit(self.freedom, (1 + LEVEL) / 2) * self.error

    @property
    def p(self) -> np.ndarray:
        return 2 * special.stdtr(self.freedom, -abs(self.slope) / self.error)
