"""Could predictions that know nothing of the labels have scored as well?"""

from collections.abc import Sequence

import numpy as np

from evoweight.evaluation.metrics import macro_f1
from evoweight.evaluation.scores import Scores


def permutation_p(folds: Sequence[Scores], permutations: int) -> float:
    """Folds share training rows, so each is tested by itself, and Bonferroni's correction joins them."""
    return min(1, len(folds) * min(_p_of(found, permutations) for found in folds))


def _p_of(found: Scores, permutations: int) -> float:
    """Test labels are shuffled: among whole groups if each has one label, and otherwise within groups."""
    truth, predicted = np.unique([found.truth, found.predicted], return_inverse=True)[1].reshape(2, -1)
    _, firsts, groups = np.unique(found.groups, return_index=True, return_inverse=True)
    is_by_group = any(found.groups) and np.array_equal(truth[firsts][groups], truth)
    rng, in_groups = np.random.default_rng(0), np.argsort(groups, kind="stable")

    def shuffled() -> np.ndarray:
        if is_by_group:
            return rng.permutation(truth[firsts])[groups]
        labels = np.empty_like(truth)
        labels[in_groups] = truth[np.argsort(groups + rng.random(len(groups)))]
        return labels

    observed = macro_f1(truth, predicted) - 1e-12
    as_good = sum(macro_f1(shuffled(), predicted) >= observed for _ in range(permutations))
    return (1 + as_good) / (1 + permutations)
