"""ROC and precision-recall curves, each on one grid, so that classes and folds can be averaged."""

from collections.abc import Callable

import numpy as np

from evoweight.evaluation.scores import Scores

# Dense near 0, where good classifiers differ.
FALSE_RATES = np.linspace(0, 1, 41) ** 2
RECALLS = 1 - FALSE_RATES[::-1]


def true_rates(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true positive rates at `FALSE_RATES`. Tied scores give a slope."""
    level = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (
        np.cumsum([0, *np.bincount(level, side)]) / side.sum() for side in (is_positive, ~is_positive)
    )
    return np.interp(FALSE_RATES, alarms, hits)


def precisions(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The precision at the highest threshold that reaches each of `RECALLS`."""
    level = np.unique(-scores, return_inverse=True)[1]
    hits, claimed = np.cumsum(np.bincount(level, is_positive)), np.cumsum(np.bincount(level))
    return (hits / claimed)[np.searchsorted(hits, np.maximum(RECALLS * hits[-1] - 1e-9, 0.5))]


def mean_curve(tested: Scores, curve: Callable[..., np.ndarray] = true_rates) -> np.ndarray | None:
    """The mean curve over the classes that the AUC is of, or of the second of two.

    None if the truth has only one.
    """
    present, columns = np.unique(tested.truth), dict(zip(tested.classes, tested.scores.T, strict=True))
    if len(present) < 2:
        return None
    unseen = np.zeros(len(tested.truth))
    labels = present[1:] if len(present) == len(tested.classes) == 2 else present
    return np.mean([curve(tested.truth == label, columns.get(label, unseen)) for label in labels], axis=0)
