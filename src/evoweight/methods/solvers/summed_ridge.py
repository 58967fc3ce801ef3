"""Fitting ridge regression on several channels' mapped rows, each with its share."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoweight.data.folds import can_validate, stratified_subset
from evoweight.methods.method import Channels, Training
from evoweight.methods.solvers.feature_maps import FeatureMap
from evoweight.methods.solvers.leave_out import LeftOut, best_ridge
from evoweight.methods.solvers.primal_ridge import fit_ridge
from evoweight.methods.solvers.primal_svm import RowBlocks
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS
from evoweight.methods.solvers.summed_model import SummedRidge, blocks_of
from evoweight.support.errors import DataWarning
from evoweight.support.threads import one_blas_thread, thread_map

_USUAL_RIDGE = 0.1


@dataclass(frozen=True)
class MappedChannel:
    """One channel under one map. Its rows are centred, and scaled to a mean square length of its share."""

    channel: str
    mapping: FeatureMap
    mean: np.ndarray
    spread: float
    share: float

    @property
    def scale(self) -> float:
        return self.share**0.5 / self.spread

    def rows(self, channels: Channels, rows: Any) -> np.ndarray:
        mapped = self.mapping.transform(channels[self.channel].values[rows])
        return (mapped - self.mean) * np.float32(self.scale)


def fit_summed_ridge(maps: Sequence[tuple[str, FeatureMap, float]], training: Training) -> SummedRidge:
    """Each map comes with its channel and its share."""
    names, classes = training.columns, training.targets.classes
    some = stratified_subset(classes, MOST_CHOOSING_ROWS, np.random.default_rng(0))
    targets = training.targets.rows(some)
    with one_blas_thread():
        parts, kernel = _summed(maps, training, classes, some)
        ridge = best_ridge(kernel, targets) if can_validate(classes) else _USUAL_RIDGE
        left_out = LeftOut(kernel, ridge, targets)
        if len(some) == len(classes):
            *weights, (bias,) = _in_dual(parts, left_out.coefficients, training)
        else:
            *weights, (bias,) = _in_primal(parts, ridge, training, some)
        finished = []
        for part, of_part in zip(parts, weights, strict=True):
            bias = bias - part.mean @ (of_part := of_part * part.scale)
            about = {"channel": part.channel, "share": part.share, "map": part.mapping}
            finished.append(about | {"weights": of_part.astype(np.float32)})
    held = np.full((len(classes), len(names)), np.nan)
    held[some] = left_out.held
    return SummedRidge(names, finished, bias, float(ridge), training.targets.validation_score(held), held)


def _summed(
    maps: Sequence[tuple[str, FeatureMap, float]], training: Training, classes: np.ndarray, some: np.ndarray
) -> tuple[list[MappedChannel], np.ndarray]:
    parts, summed, total = [], np.zeros((len(some), len(some))), sum(share for *_, share in maps)
    for name, unfitted, share in maps:
        values = training.channels[name].values[some]
        mapping = unfitted.fitted(values, classes[some])
        mean, kernel = _centred_kernel(mapping, values, training.threads)
        # Rows that are all alike differ by rounding alone, which must not be magnified.
        variance = total * max(float(np.trace(kernel)) / len(kernel), 1e-8)
        parts.append(MappedChannel(name, mapping, mean, variance**0.5, share))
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


def _in_dual(parts: Sequence[MappedChannel], precise: np.ndarray, training: Training) -> list[np.ndarray]:
    """Solve for each row's coefficients, and return the weights of each part and then the bias."""
    coefficients = precise.astype(np.float32)

    def weights_of(part: MappedChannel) -> np.ndarray:
        products = (part.rows(training.channels, at).T @ coefficients[at] for at in blocks_of(len(precise)))
        return sum(products, np.zeros(1))

    return [*thread_map(weights_of, parts, training.threads), precise.sum(axis=0, keepdims=True)]


def _in_primal(
    parts: Sequence[MappedChannel], ridge: float, training: Training, some: np.ndarray
) -> list[np.ndarray]:
    targets, ends = training.targets, np.cumsum([len(part.mean) for part in parts])

    def joined(rows: Any) -> np.ndarray:
        mapped = [part.rows(training.channels, rows) for part in parts]
        return np.hstack([*mapped, np.ones((len(mapped[0]), 1), np.float32)])

    subset = np.empty((len(some), ends[-1] + 1), np.float32)
    for at in blocks_of(len(some)):
        subset[at] = joined(some[at])
    with RowBlocks(thread_map(joined, blocks_of(len(targets.classes)), training.threads)) as blocks:
        model = fit_ridge(blocks, targets.values, targets.weights, ridge, subset, training.threads)
    if model.unconverged:
        warnings.warn("the ridge regression on all rows did not converge", DataWarning, stacklevel=2)
    return np.split(model.weights, ends)
