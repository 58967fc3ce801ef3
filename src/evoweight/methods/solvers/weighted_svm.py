"""A feature map and a linear SVM whose C is tuned on training rows."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse

from evoweight.data.folds import Fold, inner_folds, stratified_subset
from evoweight.evaluation.outcomes.classes import ClassTargets
from evoweight.methods.method import Channels, Classifier, LinearPart, State, Training, only
from evoweight.methods.solvers.feature_maps import FeatureMap, restored_map
from evoweight.methods.solvers.gram_svm import GramSvm
from evoweight.methods.solvers.linear_model import LinearModel
from evoweight.methods.solvers.linear_svm import GramRows
from evoweight.methods.solvers.primal_svm import RowBlocks, fit_primal
from evoweight.methods.solvers.settings import MOST_GRAM_ROWS, ScoringSettings
from evoweight.support.errors import DataWarning
from evoweight.support.threads import one_blas_thread, thread_map
from evoweight.weighting.counts import LARGE_BLOCK, Counts, row_slices
from evoweight.weighting.weigher import Weigher

_MOST_DENSE_ENTRIES = 20_000_000
"""Counts are read many times over, which is quicker from a dense matrix."""


@dataclass(frozen=True)
class WeightedSvm(Classifier):
    classes: np.ndarray
    weighting: FeatureMap = field()
    model: LinearModel
    c: float
    validation_f1: float
    """Macro-F1 of the held-out training rows at that C."""
    held: Any = None

    @property
    def learned(self) -> dict[str, Any]:
        return {"formula": self.weighting.formula, "c": self.c, "validation_f1": self.validation_f1}

    def scores(self, channels: Channels) -> np.ndarray:
        counts = _side_by_side(channels)
        with one_blas_thread():
            blocks = row_slices(counts.shape, LARGE_BLOCK)
            parts = [self.model.scores(self.weighting.transform(counts[rows])) for rows in blocks]
        return np.vstack([np.empty((0, len(self.classes))), *parts])

    def mapped(self, channels: Channels) -> Iterator[np.ndarray]:
        yield self.weighting.transform(_side_by_side(channels))

    def linear_parts(self) -> tuple[list[LinearPart], Classifier | None]:
        if isinstance(self.weighting, Weigher):
            return [LinearPart("", self.weighting, self.model.weights[:-1])], None
        return [], self

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        svm = {"weights": self.model.weights, "c": self.c, "validation_f1": self.validation_f1}
        return {"weighting": self.weighting.state(), "svm": svm}

    @classmethod
    def restored(cls, state: State, classes: np.ndarray) -> Self:
        svm, weighting = state["svm"], restored_map(state["weighting"])
        return cls(classes, weighting, LinearModel(svm["weights"]), svm["c"], svm["validation_f1"])


def _side_by_side(channels: Channels) -> Counts:
    if len(channels) == 1:
        return only(channels).values
    parts = [
        sparse.csr_array(features.values[:].astype(np.float32), dtype=np.float32)
        for features in channels.values()
    ]
    return sparse.hstack(parts, format="csr")


def fit_weighted_svm(weighting: FeatureMap, training: Training, settings: ScoringSettings) -> WeightedSvm:
    """Past `MOST_GRAM_ROWS`, C is tuned on a stratified subset and the primal solver trains on all rows."""
    counts, groups, threads = _side_by_side(training.channels), training.groups, training.threads
    names, classes = training.columns, training.targets.classes
    if sparse.issparse(counts) and np.prod(counts.shape) <= _MOST_DENSE_ENTRIES:
        counts = counts.toarray()
    fitted, held = weighting.fitted(counts, classes), np.full((len(classes), len(names)), np.nan)
    with one_blas_thread():
        if len(classes) <= MOST_GRAM_ROWS:
            tuning = Tuning(weighting, counts[:], classes, groups, settings, threads)
            c, f1, held, model = tuning.c, tuning.f1, tuning.held, tuning.fit()
        else:
            rows = stratified_subset(classes, MOST_GRAM_ROWS, np.random.default_rng(settings.seed))
            subset_groups = None if groups is None else groups[rows]
            tuning = Tuning(weighting, counts[rows], classes[rows], subset_groups, settings, threads)
            c, f1, held[rows] = tuning.c, tuning.f1, tuning.held
            del tuning
            weighted = (fitted.transform(counts[at]) for at in row_slices(counts.shape, LARGE_BLOCK))
            with RowBlocks(weighted) as blocks:
                model = fit_primal(blocks, classes, len(names), c, threads)
    if model.unconverged:
        message = f"{model.unconverged} SVM fit(s) for {fitted.formula} did not converge"
        warnings.warn(message, DataWarning, stacklevel=2)
    return WeightedSvm(names, fitted, model, c, f1, held)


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
        folds = inner_folds(classes, groups, settings.folds, settings.seed)
        # Statistics from labels are learned again in each fold, or they would vouch for themselves.
        self._all_rows = None if weighting.supervised else self._weigh(slice(None))
        if self._all_rows:
            scores = self._validate(self._all_rows, folds)
        else:
            scores = np.sum([self._validate(self._weigh(fold[0]), [fold]) for fold in folds], axis=0)
        f1s = list(map(ClassTargets(classes).validation_score, scores))
        best = int(np.argmax(f1s))
        self.c, self.f1, self.held, self.scores = self._grid[best], f1s[best], scores[best], scores

    def fit(self) -> LinearModel:
        return (self._all_rows or self._weigh(slice(None))).fit(self._svm, self.c)

    def _weigh(self, learning_rows: np.ndarray | slice) -> GramRows:
        fitted = self._weighting.fitted(self._counts[learning_rows], self._classes[learning_rows])
        return GramRows(fitted.transform(self._counts))

    def _validate(self, rows: GramRows, folds: Sequence[Fold]) -> np.ndarray:
        def at(c: float) -> np.ndarray:
            return self._svm.validate(rows.gram, folds, c, finish=True).scores

        return np.array(list(thread_map(at, self._grid, self._threads)))
