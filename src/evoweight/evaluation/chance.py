"""The one chance level of a report: what guessing scores in the long run.

Each of K classes is guessed as often as it occurs. Macro-F1 and balanced accuracy are then 1 / K.
"""

from collections.abc import Sequence

import numpy as np

from evoweight.evaluation.metrics import mean_of_known
from evoweight.evaluation.scores import Scores


def chance_by_fold(folds: Sequence[Scores]) -> list[dict[str, float]]:
    classes = np.unique(np.concatenate([labels for fold in folds for labels in (fold.classes, fold.truth)]))
    return [_of_fold(fold.truth, len(classes)) for fold in folds]


def chance(folds: Sequence[Scores]) -> dict[str, float]:
    """The mean over folds, as every other score is."""
    levels = chance_by_fold(folds)
    means = mean_of_known(np.array([list(level.values()) for level in levels]).T)
    return dict(zip(levels[0], means.tolist(), strict=True))


def _of_fold(truth: np.ndarray, classes: int) -> dict[str, float]:
    """A guess does not know which classes the fold lacks, so each of those is guessed once in K times."""
    shares = np.unique(truth, return_counts=True)[1] / len(truth)
    tested = len(shares)
    return {
        "macro_f1": 2 / (classes + tested),
        "accuracy": float(shares @ shares) * tested / classes,
        "balanced_accuracy": 1 / classes,
        "mcc": 0 if tested > 1 else np.nan,
        "auc": 0.5 if tested > 1 else np.nan,
    }
