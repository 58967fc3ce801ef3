"""A yes or no from the classes' probabilities, at a threshold that held-out training rows have set."""

from dataclasses import dataclass

import numpy as np
import scipy

from evoweight.evaluation.calibration import Calibration
from evoweight.evaluation.conformal import upper_bound

_SUREST = 1 - 1e-12


@dataclass(frozen=True, kw_only=True)
class DecidingCalibration(Calibration):
    is_positive: np.ndarray
    """For each class."""
    threshold: float
    """A sample is called positive if the probabilities of the positive classes sum to at least this."""

    def calls(self, scores: np.ndarray) -> np.ndarray:
        return self(scores) @ self.is_positive >= self.threshold


def threshold_for(
    chances: np.ndarray,
    is_positive: np.ndarray,
    groups: np.ndarray,
    sensitivity: float | None,
    specificity: float | None,
) -> float:
    """`chances` are the held-out probabilities of being positive. With no target, both sides weigh alike."""
    odds = scipy.special.logit(chances.clip(1 - _SUREST, _SUREST))
    if sensitivity and is_positive.any():
        return float(scipy.special.expit(-_keeping_under(-odds, is_positive, groups, sensitivity)))
    if specificity and not is_positive.all():
        return float(scipy.special.expit(_keeping_under(odds, ~is_positive, groups, specificity)))
    return float(is_positive.mean())


def _keeping_under(values: np.ndarray, is_kept: np.ndarray, groups: np.ndarray, share: float) -> float:
    """A bound that this share of new such rows stay under. It rises as far as that costs no other row."""
    bound = upper_bound(values[is_kept], groups[is_kept], 1 - share) + 1e-6
    if not len(others := values[~is_kept & (values > bound)]):
        return bound
    return max(bound, (others.min() + values[values < others.min()].max(initial=bound)) / 2)
