"""What all members share: fitting and scoring, over a state of plain arrays."""

import warnings
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar, Self

import numpy as np

from evoweight.data.folds import lenient_folds, stratified_subset
from evoweight.methods.members.columns import ColumnCoding
from evoweight.methods.members.settings import MOST_KERNEL_ROWS, Sizes
from evoweight.methods.method import State
from evoweight.support.errors import DataWarning
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import row_slices

_ENTRIES_PER_BLOCK = 1 << 19


@dataclass(eq=False)
class Member:
    """Takes finite columns of similar scale. A subclass gives `_learn` and `_scores`."""

    name: str
    sizes: Sizes
    held_folds: ClassVar[int] = 1
    """How many of the two folds of the training rows get held-out scores. Each costs a further fit."""

    @staticmethod
    def coding_of(cells: np.ndarray, groups: np.ndarray | None) -> ColumnCoding:
        return ColumnCoding.learn(cells)

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.classes_, classes = np.unique(y, return_inverse=True)
        with one_blas_thread():
            self.state_ = self._learn(X, classes, groups, np.random.default_rng(self.sizes.seed))
        return self

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        with one_blas_thread():
            return self._scores(X)

    def held_out(self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
        """A half of the training rows gets scores from a copy that trains on the other. The rest get NaN."""
        usable = (fold for fold in lenient_folds(classes, groups, 2, 0) if np.ptp(classes[fold[0]]))
        if not (folds := list(islice(usable, self.held_folds))):
            return self.class_scores(X)
        scores = np.full((len(X), classes.max() + 1), np.nan)
        for train, held in folds:
            copy = replace(self).fit(X[train], classes[train], None if groups is None else groups[train])
            of_copy = copy.class_scores(X[held])
            # A class that the copy has not seen gets the lowest score.
            scores[held] = of_copy.min()
            scores[np.ix_(held, copy.classes_)] = of_copy
        return scores

    def restored(self, state: State, class_count: int) -> Self:
        self.state_, self.classes_ = state, np.arange(class_count)
        return self

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def subspaces(columns: int, sizes: Sizes, rng: np.random.Generator) -> np.ndarray:
    width = int(np.ceil(sizes.subspace_share * columns))
    return np.array([np.sort(rng.permutation(columns)[:width]) for _ in range(sizes.subspaces)])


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
