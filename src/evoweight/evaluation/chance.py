"""The chance level: what guessing scores in the long run, if it names each class as often as that occurs."""

from collections.abc import Sequence

import numpy as np

from evoweight.evaluation.metrics import mean_of_known, of_tallies
from evoweight.evaluation.scores import Scores


def chance_by_fold(folds: Sequence[Scores]) -> dict[str, np.ndarray]:
    """Each measure in each fold. With the same K classes in all, macro-F1 and balanced accuracy are 1 / K."""
    classes = np.unique(np.concatenate([labels for fold in folds for labels in (fold.classes, fold.truth)]))
    actual = np.array([np.bincount(np.searchsorted(classes, s.truth), minlength=len(classes)) for s in folds])
    sizes = actual.sum(axis=0)
    # A guess does not know which of the model's classes the test rows lack.
    guessed = np.where(sizes > 0, sizes, sizes[sizes > 0].mean())
    guessed = guessed / guessed.sum()
    levels = of_tallies(actual, actual.sum(axis=1, keepdims=True) * guessed, actual * guessed)
    has_two = np.where(np.count_nonzero(actual, axis=1) > 1, 1, np.nan)
    return levels | {"mcc": 0 * has_two, "auc": 0.5 * has_two}


def chance(folds: Sequence[Scores]) -> dict[str, float]:
    """The mean over folds, as every other score is."""
    return {name: float(mean_of_known(levels[None])[0]) for name, levels in chance_by_fold(folds).items()}
