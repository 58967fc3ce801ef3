"""Learns from the one sample of each group that shows its label, as in multiple-instance learning.

One class is the background, of which every sample counts. Of each other group, only its key sample does. The
keys start as the samples that are least like the background, and are then chosen anew by the model.
"""

from collections.abc import Iterator

import numpy as np

from evoweight.data.folds import lenient_folds
from evoweight.evaluation.bags import MOST_BACKGROUNDS, BagTargets
from evoweight.evaluation.outcomes.classes import ClassTargets
from evoweight.methods.solvers.leave_out import LeftOut
from evoweight.methods.solvers.summed_model import SummedRidge
from evoweight.methods.solvers.summed_ridge import SummedKernel
from evoweight.support.threads import one_blas_thread

_RIDGE, _ROUNDS, _NEIGHBOURS, _FOLDS = 30.0, 4, 5, 5


def key_sample_models(summed: SummedKernel) -> Iterator[SummedRidge]:
    """One for each background. The keys depend on the labels, so each held-out fold gets keys of its own."""
    whole, targets, width = summed.training.targets, summed.targets, len(summed.training.columns)
    assert isinstance(whole, BagTargets)
    folds = lenient_folds(whole.bags.classes, whole.bags.groups, _FOLDS, 0)
    is_used = [np.ones(len(whole.bag_of), bool), *(np.isin(whole.bag_of, train) for train, _ in folds)]
    fitted = [np.flatnonzero(of_fold[summed.rows]) for of_fold in is_used]
    if (
        not folds
        or width > MOST_BACKGROUNDS
        or any(len(set(targets.classes[rows])) < width for rows in fitted)
    ):
        return
    for background in range(width):
        coefficients = np.zeros((len(summed.rows), len(fitted), width))
        with one_blas_thread():
            for at, rows in enumerate(fitted):
                kernel = summed.kernel[np.ix_(rows, rows)]
                coefficients[rows, at] = _coefficients(
                    kernel, targets.classes[rows], targets.units[rows], background
                )
        of_folds = summed.scores_of_all(coefficients[:, 1:].reshape(len(summed.rows), -1))
        held = of_folds.reshape(len(of_folds), -1, width)[
            np.arange(len(of_folds)), np.argmin(is_used[1:], axis=0)
        ]
        yield summed.model_of(summed.weights_of(coefficients[:, 0]), _RIDGE, held)


def _coefficients(kernel: np.ndarray, classes: np.ndarray, bags: np.ndarray, background: int) -> np.ndarray:
    is_plain, everyone = classes == background, np.arange(len(classes))
    evidence, keys = _strangeness(kernel, classes, bags, background), np.empty(0, int)
    for _ in range(_ROUNDS):
        order = np.lexsort((-evidence, bags))
        best = order[np.unique(bags[order], return_index=True)[1]]
        if np.array_equal(keys, keys := best[~is_plain[best]]):
            break
        rows = np.append(everyone[is_plain], keys)
        left_out = LeftOut(kernel[np.ix_(rows, rows)], _RIDGE, ClassTargets(classes[rows]))
        scores = (kernel[:, rows] + 1) @ left_out.coefficients
        # A key is judged without itself, or it would stay a key whatever it showed.
        scores[rows] = left_out.held
        evidence = scores[everyone, classes] - scores[:, background]
    coefficients = np.zeros_like(scores)
    coefficients[rows] = left_out.coefficients
    return coefficients


def _strangeness(kernel: np.ndarray, classes: np.ndarray, bags: np.ndarray, background: int) -> np.ndarray:
    """How much nearer each sample lies to other groups of its class than to the background."""
    distances, strangeness = (
        kernel.diagonal()[:, None] + kernel.diagonal() - 2 * kernel,
        np.zeros(len(kernel)),
    )
    distances[bags[:, None] == bags] = distances.max()

    def to_nearest(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.sort(distances[np.ix_(rows, among)], axis=1)[:, :_NEIGHBOURS].mean(axis=1)

    for is_of_class in classes == np.setdiff1d(classes, background)[:, None]:
        strangeness[is_of_class] = to_nearest(is_of_class, classes == background) - to_nearest(
            is_of_class, is_of_class
        )
    return strangeness
