"""Fitting ridge regression on several channels' mapped rows, each with its share."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoweight.data.folds import can_validate, lenient_folds
from evoweight.methods.covariates import factor_values
from evoweight.methods.method import Channels, Training
from evoweight.methods.solvers.feature_maps import FeatureMap
from evoweight.methods.solvers.leave_out import LeftOut, best_ridge
from evoweight.methods.solvers.primal_ridge import fit_ridge
from evoweight.methods.solvers.primal_svm import RowBlocks
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS
from evoweight.methods.solvers.summed_model import SummedRidge, blocks_of
from evoweight.support.errors import DataWarning
from evoweight.support.threads import one_blas_thread, thread_map

_USUAL_RIDGE, _FOLDS = 0.1, 5


@dataclass(frozen=True)
class MappedChannel:
    """One channel under one map. Its rows are centred, and scaled to a mean square length of its share."""

    channel: str
    mapping: FeatureMap
    mean: np.ndarray
    spread: float
    share: float
    factor: str
    """A covariate. The rows are then repeated for each of its columns, and multiplied by it."""

    @property
    def scale(self) -> float:
        return self.share**0.5 / self.spread

    def rows(self, channels: Channels, rows: Any) -> np.ndarray:
        mapped = self.mapping.transform(channels[self.channel].values[rows])
        centred = (mapped - self.mean) * np.float32(self.scale)
        if not self.factor:
            return centred
        return (factor_values(channels, self.factor)[rows, :, None] * centred[:, None]).reshape(
            len(centred), -1
        )


Maps = Sequence[tuple[str, FeatureMap, float]]
"""Each with its channel and its share."""


def fit_summed_ridge(maps: Maps, training: Training) -> SummedRidge:
    return SummedKernel(maps, training).ridge_regression()


class SummedKernel:
    """The kernel of the training rows, or of `rows` among them if they are many.

    `factors` name, for each map, a covariate that multiplies it, or none.
    """

    def __init__(self, maps: Maps, training: Training, factors: Sequence[str] = ()) -> None:
        self.training, self.rows = (
            training,
            training.targets.subset(MOST_CHOOSING_ROWS, np.random.default_rng(0)),
        )
        self.targets, self._is_whole = (
            training.targets.rows(self.rows),
            len(self.rows) == len(training.labels),
        )
        with one_blas_thread():
            self._parts, self.kernel = _summed(maps, factors or [""] * len(maps), training, self.rows)

    def ridge_regression(self) -> SummedRidge:
        whole, held = self.training.targets, np.full(self.training.targets.values.shape, np.nan)
        with one_blas_thread():
            ridge = best_ridge(self.kernel, self.targets) if can_validate(whole.classes) else _USUAL_RIDGE
            left_out = LeftOut(self.kernel, ridge, self.targets)
            held[self.rows] = self.targets.restored(left_out.held)
            if self._is_whole:
                return self.model_of(self.weights_of(left_out.coefficients), ridge, held)
            weights, of_folds = _in_primal(self._parts, ridge, self.training, self.rows)
            return self.model_of(weights, ridge, held if of_folds is None else whole.restored(of_folds))

    def weights_of(self, coefficients: np.ndarray) -> list[np.ndarray]:
        """From each row's coefficients, the weights of each part and then the bias."""
        single, channels = coefficients.astype(np.float32), self.training.channels

        def of_part(part: MappedChannel) -> np.ndarray:
            return sum(
                (part.rows(channels, self.rows[at]).T @ single[at] for at in blocks_of(len(single))),
                np.zeros(1),
            )

        with one_blas_thread():
            return [
                *thread_map(of_part, self._parts, self.training.threads),
                coefficients.sum(axis=0, keepdims=True),
            ]

    def scores_of_all(self, coefficients: np.ndarray) -> np.ndarray:
        """Of every training row."""
        with one_blas_thread():
            if self._is_whole:
                return (self.kernel + 1) @ coefficients
            *weights, bias = (of_part.astype(np.float32) for of_part in self.weights_of(coefficients))

            def of_block(at: slice) -> np.ndarray:
                pairs = zip(self._parts, weights, strict=True)
                return sum((part.rows(self.training.channels, at) @ of_part for part, of_part in pairs), bias)

            return np.vstack(
                list(thread_map(of_block, blocks_of(len(self.training.labels)), self.training.threads))
            )

    def model_of(self, weights: list[np.ndarray], ridge: float, held: np.ndarray) -> SummedRidge:
        targets = self.training.targets
        finished, bias = [], targets.restored(weights[-1][0])
        for part, of_part in zip(self._parts, weights[:-1], strict=True):
            of_part = of_part * part.scale * targets.scale[1]
            about = {"channel": part.channel, "share": part.share, "scale": part.scale, "map": part.mapping}
            with one_blas_thread():
                if part.factor:
                    of_part = np.hstack(np.split(of_part, len(of_part) // len(part.mean)))
                    about |= {"factor": part.factor, "offsets": -part.mean @ of_part}
                else:
                    bias = bias - part.mean @ of_part
            finished.append(about | {"weights": of_part.astype(np.float32)})
        return SummedRidge(
            self.training.columns, finished, bias, float(ridge), targets.validation_score(held), held
        )


def _summed(
    maps: Maps,
    factors: Sequence[str],
    training: Training,
    some: np.ndarray,
) -> tuple[list[MappedChannel], np.ndarray]:
    parts, summed, total = [], np.zeros((len(some), len(some))), sum(share for *_, share in maps)
    classes = training.targets.classes[some] * training.outcome.has_classes
    for (name, unfitted, share), factor in zip(maps, factors, strict=True):
        values = training.channels[name].values[some]
        mapping = unfitted.fitted(values, classes)
        mean, kernel = _centred_kernel(mapping, values, training.threads)
        if factor:
            kernel *= (columns := factor_values(training.channels, factor)[some]) @ columns.T
        # Rows that are all alike differ by rounding alone, which must not be magnified.
        variance = total * max(float(np.trace(kernel)) / len(kernel), 1e-8)
        parts.append(MappedChannel(name, mapping, mean, variance**0.5, share, factor))
        summed += kernel * (share / variance)
    return parts, summed


def _centred_kernel(mapping: FeatureMap, values: Any, threads: int) -> tuple[np.ndarray, np.ndarray]:
    blocks, width = blocks_of(values.shape[0]), mapping.transform(values[:1]).shape[1]
    rows = np.empty((values.shape[0], width), np.float32)
    mapped = thread_map(lambda at: mapping.transform(values[at]), blocks, threads)
    for at, block in zip(blocks, mapped, strict=True):
        rows[at] = block
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    rows -= mean
    stretches = (rows[:, start : start + 4096] for start in range(0, rows.shape[1], 4096))
    return mean, np.asarray(sum(thread_map(lambda stretch: stretch @ stretch.T, stretches, threads)))


def _in_primal(
    parts: Sequence[MappedChannel], ridge: float, training: Training, some: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray | None]:
    """The weights of each part and then the bias; and held-out scores of every row, if groups are pooled.

    The models that leave out each fold are further columns of the one system, in which that fold weighs 0.
    """
    targets, (count, width) = training.targets, training.targets.values.shape
    ends = np.cumsum([part.rows(training.channels, some[:1]).shape[1] for part in parts])
    folds = [] if training.units is None else lenient_folds(targets.classes, targets.groups, _FOLDS, 0)
    is_used = np.column_stack([np.ones(count), *(np.bincount(train, minlength=count) for train, _ in folds)])
    values, weights = (
        np.tile(targets.values, 1 + len(folds)),
        (is_used * targets.weights[:, None]).repeat(width, 1),
    )

    def joined(rows: Any) -> np.ndarray:
        mapped = [part.rows(training.channels, rows) for part in parts]
        return np.hstack([*mapped, np.ones((len(mapped[0]), 1), np.float32)])

    subset = np.empty((len(some), ends[-1] + 1), np.float32)
    for at in blocks_of(len(some)):
        subset[at] = joined(some[at])
    with RowBlocks(thread_map(joined, blocks_of(count), training.threads)) as blocks:
        model, held = fit_ridge(blocks, values, weights, ridge, subset, training.threads), None
        if folds:
            scores = np.vstack([block @ model.weights.astype(np.float32) for _, block in blocks])
            held = scores.reshape(count, -1, width)[np.arange(count), is_used.argmin(axis=1)]
    if model.unconverged:
        warnings.warn("the ridge regression on all rows did not converge", DataWarning, stacklevel=2)
    return np.split(model.weights[:, :width], ends), held
