"""A weighting and a linear SVM whose C is tuned on training rows: how every method is scored."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from sklearn.base import clone

from evoweight.classifiers.gram_svm import GramSvm
from evoweight.classifiers.linear_svm import GramRows, LinearModel
from evoweight.classifiers.primal_svm import RowBlocks, fit_primal
from evoweight.classifiers.settings import MOST_GRAM_ROWS, ScoringSettings
from evoweight.errors import DataWarning
from evoweight.metrics import macro_f1
from evoweight.parallel import one_blas_thread, thread_map
from evoweight.samples.folds import Fold, stratified_folds, stratified_subset
from evoweight.weighting.counts import Counts, row_slices

_ENTRIES_PER_BLOCK = 1 << 22


class FeatureMap(Protocol):
    """A term weighting, or an estimator that stands in for one."""

    @property
    def formula_(self) -> str: ...
    def fit(self, X: Counts, y: Any = None) -> Self: ...
    def transform(self, X: Counts) -> np.ndarray: ...
    def _supervised(self) -> bool: ...


@dataclass(frozen=True)
class WeightedSvm:
    weighting: FeatureMap
    model: LinearModel
    classes: np.ndarray
    c: float
    validation_f1: float
    """Macro-F1 of the held-out training rows at that C."""

    @property
    def learned(self) -> dict[str, Any]:
        return {"formula": self.weighting.formula_, "c": self.c, "validation_f1": self.validation_f1}

    def scores(self, counts: Counts) -> np.ndarray:
        with one_blas_thread():
            blocks = row_slices(counts.shape, _ENTRIES_PER_BLOCK)
            parts = [self.model.scores(self.weighting.transform(counts[rows])) for rows in blocks]
        return np.vstack([np.empty((0, len(self.classes))), *parts])


def fit_weighted_svm(
    weighting: FeatureMap,
    counts: Counts,
    labels: np.ndarray,
    groups: np.ndarray | None,
    settings: ScoringSettings,
    threads: int = 1,
) -> WeightedSvm:
    """Past `MOST_GRAM_ROWS`, C is tuned on a stratified subset and the primal solver trains on all rows."""
    names, classes = np.unique(labels, return_inverse=True)
    fitted = clone(weighting).fit(counts, classes)
    with one_blas_thread():
        if len(classes) <= MOST_GRAM_ROWS:
            tuning = Tuning(weighting, counts, classes, groups, settings, threads)
            c, f1, model = tuning.c, tuning.f1, tuning.fit()
        else:
            rows = stratified_subset(classes, MOST_GRAM_ROWS, np.random.default_rng(settings.seed))
            subset_groups = None if groups is None else groups[rows]
            tuning = Tuning(weighting, counts[rows], classes[rows], subset_groups, settings, threads)
            c, f1 = tuning.c, tuning.f1
            del tuning
            weighted = (fitted.transform(counts[at]) for at in row_slices(counts.shape, _ENTRIES_PER_BLOCK))
            with RowBlocks(weighted) as blocks:
                model = fit_primal(blocks, classes, len(names), c, threads)
    if model.unconverged:
        message = f"{model.unconverged} SVM fit(s) for {fitted.formula_} did not converge"
        warnings.warn(message, DataWarning, stacklevel=2)
    return WeightedSvm(fitted, model, names, c, f1)


class Tuning:
    """Cross-validation of one weighting at every C. Of equally good values, the smallest wins."""

    def __init__(
        self,
        weighting: FeatureMap,
        counts: Counts,
        classes: np.ndarray,
        groups: np.ndarray | None,
        settings: ScoringSettings,
        threads: int = 1,
    ) -> None:
        self._weighting, self._counts, self._classes = weighting, counts, classes
        self._grid, self._threads = sorted(settings.c_grid), threads
        self._svm = GramSvm(classes, classes.max() + 1)
        folds = stratified_folds(classes, groups, settings.folds, settings.seed, "scoring.folds")
        # Statistics from labels are learned again in each fold, or they would vouch for themselves.
        self._all_rows = None if weighting._supervised() else self._weigh(slice(None))
        if self._all_rows:
            scores = self._validate(self._all_rows, folds)
        else:
            scores = np.sum([self._validate(self._weigh(fold[0]), [fold]) for fold in folds], axis=0)
        f1s = [macro_f1(classes, at_c.argmax(axis=1)) for at_c in scores]
        best = int(np.argmax(f1s))
        self.c, self.f1, self.scores = self._grid[best], f1s[best], scores

    def fit(self) -> LinearModel:
        return (self._all_rows or self._weigh(slice(None))).fit(self._svm, self.c)

    def _weigh(self, learning_rows: np.ndarray | slice) -> GramRows:
        fitted = clone(self._weighting).fit(self._counts[learning_rows], self._classes[learning_rows])
        return GramRows(fitted.transform(self._counts))

    def _validate(self, rows: GramRows, folds: Sequence[Fold]) -> np.ndarray:
        def at(c: float) -> np.ndarray:
            return self._svm.validate(rows.gram, folds, c, finish=True).scores

        return np.array(list(thread_map(at, self._grid, self._threads)))
