"""LibSVM's machines, one class against all, tuned by nested validation."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from evoweight.data.folds import lenient_folds
from evoweight.evaluation.metrics import mean_auc
from evoweight.methods.members.member import (
    Member,
    State,
    blocks_of,
    kernel_rows,
    mean_square_distance,
    square_distances,
)

# A linear machine at a large C can need millions of steps on noisy rows, and never wins there.
_STEPS_A_ROW = 200


class Kernel(NamedTuple):
    degree: int
    """0 for RBF, 1 for linear, and above for polynomial."""
    gamma: float

    def __call__(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        if self.degree == 0:
            return np.exp(-self.gamma * square_distances(X, Y))
        return (self.gamma * X @ Y.T + 1) ** self.degree


def one_against_all(gram: np.ndarray, classes: np.ndarray, class_count: int, c: float) -> np.ndarray:
    """Each row's coefficients and then the bias, as (rows + 1, classes). An absent class scores -1."""
    weights = np.zeros((len(classes) + 1, class_count))
    for label in [1] if class_count == 2 else range(class_count):
        wanted = classes == label
        if wanted.all() or not wanted.any():
            weights[-1, label] = 1 if wanted.any() else -1
            continue
        machine = SVC(
            C=c, kernel="precomputed", max_iter=_STEPS_A_ROW * max(len(classes), 100), random_state=0
        )
        machine.fit(gram, wanted)
        weights[machine.support_, label], weights[-1, label] = machine.dual_coef_[0], machine.intercept_[0]
    if class_count == 2:
        weights[:, 0] = -weights[:, 1]
    return weights


def margins(kernel: Kernel, X: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    parts = [kernel(block, rows) @ weights[:-1] for block in blocks_of(X, len(rows))]
    return np.vstack(parts) + weights[-1]


class TunedSvm(Member):
    """Kernel and parameters with the best AUC over inner folds. `fine_grid` takes LibSVM's own RBF grid."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        kept, class_count = kernel_rows(classes, rng), classes.max() + 1
        mean, classes = X.mean(axis=0), classes[kept]
        X = X[kept] - mean
        groups = None if groups is None else groups[kept]
        folds = lenient_folds(classes, groups, 5 if self.sizes.fine_grid else 3, 0)
        best = (-1.0, Kernel(0, 1 / mean_square_distance(X)), 1.0)
        for kernel, costs in self._grid(mean_square_distance(X)) if folds else ():
            gram, scores = kernel(X, X), np.zeros((len(costs), len(X), class_count))
            for train, held in folds:
                among, across = gram[np.ix_(train, train)], gram[np.ix_(held, train)]
                for at_c, c in zip(scores, costs, strict=True):
                    weights = one_against_all(among, classes[train], class_count, c)
                    at_c[held] = across @ weights[:-1] + weights[-1]
            for at_c, c in zip(scores, costs, strict=True):
                best = max(best, (mean_auc(classes, at_c), kernel, c), key=lambda trial: trial[0])
        _, kernel, c = best
        weights = one_against_all(kernel(X, X), classes, class_count, c)
        return {"mean": mean, "rows": X, "weights": weights, "c": c, **kernel._asdict()}

    def _grid(self, spread: float) -> Iterator[tuple[Kernel, np.ndarray]]:
        fine = self.sizes.fine_grid
        costs = 2.0 ** np.arange(-5, 16, 2) if fine else 2.0 ** np.arange(-3, 10, 3)
        for degree in (1, 2, 3):
            yield Kernel(degree, 1 / spread), costs
        for gamma in 2.0 ** np.arange(-15, 4, 2) if fine else 2.0 ** np.arange(-5, 4, 2) / spread:
            yield Kernel(0, gamma), costs

    def _scores(self, X: np.ndarray) -> np.ndarray:
        state = self.state_
        kernel = Kernel(int(state["degree"]), float(state["gamma"]))
        return margins(kernel, X - state["mean"], state["rows"], state["weights"])


# A filter set around each fit would not be safe among threads. This one names the cap above alone.
warnings.filterwarnings("ignore", r"Solver terminated early \(max_iter=\d+00\)", ConvergenceWarning)
