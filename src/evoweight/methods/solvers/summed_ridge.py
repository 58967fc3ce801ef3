"""Fitting ridge regression on several channels' mapped rows, each with its share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evoweight.data.folds import can_validate
from evoweight.methods.covariates import factor_values
from evoweight.methods.method import Training
from evoweight.methods.solvers.feature_maps import FeatureMap
from evoweight.methods.solvers.leave_out import LeftOut, best_ridge
from evoweight.methods.solvers.mapped_channel import MappedChannel
from evoweight.methods.solvers.primal_ridge import RidgeProblem
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS
from evoweight.methods.solvers.summed_model import SummedRidge, blocks_of
from evoweight.support.threads import one_blas_thread, thread_map

_USUAL_RIDGE = 0.1


Maps = Sequence[tuple[str, FeatureMap, float]]
"""Each with its channel and its share."""


def fit_summed_ridge(maps: Maps, training: Training) -> SummedRidge:
    return SummedKernel(maps, training).ridge_regression()


class SummedKernel:
    """The kernel of the training rows, or of `rows` among them if they are many.

    `factors` name, for each map, a covariate that multiplies it, or none.
    """

    def __init__(self, maps: Maps, training: Training, factors: Sequence[str] = ()) -> None:
        # A kernel of a few more rows costs less than a second fit in the primal.
        most = count if (count := len(training.labels)) <= 1.25 * MOST_CHOOSING_ROWS else MOST_CHOOSING_ROWS
        self.training, self.rows = training, training.targets.subset(most, np.random.default_rng(0))
        self.targets, self._is_whole = (
            training.targets.rows(self.rows),
            len(self.rows) == len(training.labels),
        )
        with one_blas_thread():
            self._parts, self.kernel = _summed(maps, factors or [""] * len(maps), training, self.rows)

    def posed(self) -> RidgeProblem:
        with one_blas_thread():
            return RidgeProblem.of(self._parts, self._best_ridge(), self.training)

    def _best_ridge(self) -> float:
        can_choose = can_validate(self.training.targets.classes)
        return best_ridge(self.kernel, self.targets) if can_choose else _USUAL_RIDGE

    def ridge_regression(self) -> SummedRidge:
        channels, threads, solved = self.training.channels, self.training.threads, self.training.solved
        whole, held = self.training.targets, np.full(self.training.targets.values.shape, np.nan)
        with one_blas_thread():
            ridge = solved.problem.ridge if solved else self._best_ridge()
            left_out = LeftOut(self.kernel, ridge, self.targets)
            held[self.rows] = self.targets.restored(left_out.held)
            if self._is_whole and not solved:
                return self.model_of(self.weights_of(left_out.coefficients), ridge, held)
            solved = solved or RidgeProblem.of(self._parts, ridge, self.training).solved(channels, threads)
            if (of_folds := solved.held_out(channels, threads)) is not None:
                held = whole.restored(of_folds)
            return self.model_of(solved.weights(channels), ridge, held)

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
    for at, ((name, unfitted, share), factor) in enumerate(zip(maps, factors, strict=True)):
        values = training.channels[name].values[some]
        # On another machine, a map may come out with other signs.
        mapping = (
            training.solved.problem.parts[at].mapping if training.solved else unfitted.fitted(values, classes)
        )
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
