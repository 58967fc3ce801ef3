"""What all members share: scikit-learn's interface over a state of plain arrays."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evoweight.errors import DataWarning, InputError
from evoweight.fitting import numbered_groups
from evoweight.parallel import one_blas_thread
from evoweight.samples.folds import Fold, stratified_subset
from evoweight.weighting.counts import row_slices

State = dict[str, Any]
"""Arrays, numbers and further states, so that a model needs no pickle."""

MOST_KERNEL_ROWS = 5000
_ENTRIES_PER_BLOCK = 1 << 19


class ScoringClassifier(ClassifierMixin, BaseEstimator):
    def class_scores(self, X: Any) -> np.ndarray:
        """One column a class, even for two classes."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> np.ndarray:
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def _numbered(self, y: np.ndarray, groups: Any) -> tuple[np.ndarray, np.ndarray | None]:
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"there is only one class, '{y[0]}'; classification needs at least two")
        return classes, numbered_groups(groups, len(y))


class Member(ScoringClassifier):
    """Takes finite columns of similar scale. A subclass gives `_learn` and `_scores`."""

    random_state: int

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        classes, groups = self._numbered(y, groups)
        with one_blas_thread():
            self.state_ = self._learn(X, classes, groups, np.random.default_rng(self.random_state))
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        with one_blas_thread():
            return self._scores(X)

    def restored(self, state: State, class_count: int) -> Self:
        self.state_, self.classes_ = state, np.arange(class_count)
        return self

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def subspaces(columns: int, count: int, share: float, rng: np.random.Generator) -> np.ndarray:
    size = int(np.ceil(share * columns))
    return np.array([np.sort(rng.permutation(columns)[:size]) for _ in range(count)])


def one_hot(classes: np.ndarray) -> np.ndarray:
    return (classes[:, None] == np.arange(classes.max() + 1)).astype(np.float64)


def kernel_rows(classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows that a kernel machine trains on, as its cost grows with their square or cube."""
    if len(classes) <= MOST_KERNEL_ROWS:
        return np.arange(len(classes))
    message = f"kernel members train on about {MOST_KERNEL_ROWS} of the training rows, drawn by class"
    warnings.warn(message, DataWarning, stacklevel=2)
    return stratified_subset(classes, MOST_KERNEL_ROWS, rng)


def blocks_of(X: np.ndarray, width: int) -> list[np.ndarray]:
    """Few enough rows at a time that `width` values for each stay small."""
    return [X[rows] for rows in row_slices((len(X), width), _ENTRIES_PER_BLOCK)]


def square_distances(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    distances = -2 * X @ Y.T
    distances += np.square(X).sum(axis=1)[:, None]
    distances += np.square(Y).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def mean_square_distance(X: np.ndarray) -> float:
    return float(2 * X.var(axis=0).sum()) or 1.0


def standardiser(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation; 1 for a constant column."""
    return X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, np.maximum(X.std(axis=0), 1e-150), 1)


def held_out_scores(
    member: Member, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, fold: Fold
) -> np.ndarray:
    """With a column for every class. One that the fold does not train on gets the lowest score."""
    train, held = fold
    found = member.fit(X[train], classes[train], None if groups is None else groups[train]).class_scores(
        X[held]
    )
    scores = np.full((len(held), classes.max() + 1), found.min())
    scores[:, member.classes_] = found
    return scores
