"""Could predictions that know nothing of the labels have scored as well?"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from evoweight.evaluation.metrics import macro_f1
from evoweight.evaluation.scores import Scores

# A chance likeness between two folds helps twice, as each trains the model that the other tests.
_VARIANCE_OF_SHARED_TRAINING = 2

Coding = Callable[[Scores], tuple[np.ndarray, np.ndarray]]
"""The truth and the predictions as numbers."""


def _as_classes(tested: Scores) -> tuple[np.ndarray, np.ndarray]:
    truth, predicted = np.unique([tested.truth, tested.predicted], return_inverse=True)[1].reshape(2, -1)
    return truth, predicted


def permutation_p(
    folds: Sequence[Scores],
    permutations: int,
    coded: Coding = _as_classes,
    statistic: Callable[..., float] = macro_f1,
) -> float:
    """The test of the mean over folds. The predictions stay, and each fold's labels are shuffled."""
    rng, observed, shuffled = np.random.default_rng(0), 0.0, np.zeros(permutations)
    for fold in folds:
        truth, predicted = coded(fold)
        groups = np.unique(fold.groups, return_inverse=True)[1] if any(fold.groups) else np.arange(len(truth))
        observed += statistic(truth, predicted)
        shuffled += [
            statistic(labels, predicted) for labels in islice(_shuffles(truth, groups, rng), permutations)
        ]
    if len(folds) > 1:
        centre = np.mean([observed, *shuffled])
        shuffled = centre + (shuffled - centre) * np.sqrt(_VARIANCE_OF_SHARED_TRAINING)
    return float((1 + np.sum(shuffled >= observed - 1e-12)) / (1 + permutations))


def _shuffles(truth: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Groups with one label swap it among themselves.

    A mixed group takes the labels of any mixed group of its size, in a new order.
    """
    sizes, firsts = np.bincount(groups), np.unique(groups, return_index=True)[1]
    is_mixed = np.bincount(groups, truth != truth[firsts][groups]) > 0
    mixed = np.flatnonzero(is_mixed[groups])
    its_group = groups[mixed]
    places = mixed[np.lexsort((its_group, sizes[its_group]))]
    while True:
        of_groups = truth[firsts]
        of_groups[~is_mixed] = rng.permutation(of_groups[~is_mixed])
        labels = of_groups[groups]
        order = np.lexsort((rng.random(len(mixed)), rng.random(len(sizes))[its_group], sizes[its_group]))
        labels[places] = truth[mixed[order]]
        yield labels
