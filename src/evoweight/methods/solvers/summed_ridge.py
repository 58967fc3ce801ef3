"""Fitting and applying ridge regression on several channels' mapped rows, each with its share."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from evoweight.data.folds import stratified_subset
from evoweight.evaluation.metrics import macro_f1
from evoweight.methods.method import Channels, Classifier, State, Training
from evoweight.methods.solvers.feature_maps import FeatureMap, GaussianMap, restored_map
from evoweight.methods.solvers.linear_svm import LinearModel
from evoweight.methods.solvers.primal_ridge import fit_ridge
from evoweight.methods.solvers.primal_svm import RowBlocks
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS
from evoweight.methods.solvers.shares import Choice, Targets, choose
from evoweight.support.errors import DataWarning
from evoweight.support.threads import one_blas_thread, thread_map
from evoweight.weighting.counts import row_slices

_ROWS_A_BLOCK = 96


@dataclass(frozen=True)
class Part:
    """One channel under one map. Its rows are centred, and scaled to a mean square length of its share."""

    channel: str
    mapping: FeatureMap
    mean: np.ndarray
    spread: float
    share: float = 1

    @property
    def scale(self) -> float:
        return self.share**0.5 / self.spread

    def rows(self, channels: Channels, rows: Any) -> np.ndarray:
        mapped = self.mapping.transform(channels[self.channel].values[rows])
        return (mapped - self.mean) * np.float32(self.scale)


@dataclass(frozen=True)
class SummedRidge(Classifier):
    classes: np.ndarray
    parts: Sequence[dict[str, Any]]
    """Each with its `channel`, `share`, `map`, and `weights` on the mapped rows."""
    bias: np.ndarray
    ridge: float
    sharpness: float
    validation_f1: float
    held: Any = None

    @property
    def reads(self) -> list[str]:
        return [part["channel"] for part in self.parts]

    @property
    def formula(self) -> str:
        return " | ".join(f"{p['share']:.3f} {p['channel']}: {p['map'].formula}" for p in self.parts)

    @property
    def layout(self) -> Any:
        return getattr(self.parts[0]["map"], "layout", None)

    @property
    def learned(self) -> dict[str, Any]:
        return {"formula": self.formula, "c": 1 / self.ridge, "validation_f1": self.validation_f1}

    def scores(self, channels: Channels) -> np.ndarray:
        count = channels[self.reads[0]].values.shape[0]
        scores = np.tile(self.bias, (count, 1))
        with one_blas_thread():
            for part in self.parts:
                model = LinearModel(np.vstack([part["weights"], np.zeros(len(self.classes))]))
                for rows in _blocks(count):
                    scores[rows] += model.scores(
                        part["map"].transform(channels[part["channel"]].values[rows])
                    )
        return scores

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return special.softmax(self.sharpness * scores, axis=1)

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        numbers = {name: getattr(self, name) for name in ("bias", "ridge", "sharpness", "validation_f1")}
        return {"parts": [part | {"map": part["map"].state()} for part in self.parts], "ridge": numbers}

    @classmethod
    def restored(cls, state: State, classes: np.ndarray) -> Self:
        return cls(classes, [p | {"map": restored_map(p["map"])} for p in state["parts"]], **state["ridge"])


def _blocks(count: int) -> list[slice]:
    return list(row_slices((count, 1), _ROWS_A_BLOCK))


def fit_summed_ridge(
    maps: Mapping[str, Sequence[FeatureMap]], training: Training, chooses: bool
) -> SummedRidge:
    """`maps` are those to try on each channel. Without `chooses`, all keep the same share."""
    names, classes = np.unique(training.labels, return_inverse=True)
    some = stratified_subset(classes, MOST_CHOOSING_ROWS, np.random.default_rng(0))
    with one_blas_thread():
        parts, choice = _chosen(maps, training, classes, some, chooses)
        fit = _in_dual if len(some) == len(classes) else _in_primal
        *weights, (bias,) = fit(parts, choice, training, Targets(classes), some)
        finished = []
        for part, own in zip(parts, weights, strict=True):
            bias = bias - part.mean @ (own := own * part.scale)
            mapping = part.mapping
            if isinstance(mapping, GaussianMap):
                mapping, own = mapping.absorbing(own)
            about = {"channel": part.channel, "share": part.share, "map": mapping}
            finished.append(about | {"weights": own.astype(np.float32)})
    held = np.full((len(classes), len(names)), np.nan)
    held[some], f1 = choice.held, macro_f1(classes[some], choice.held.argmax(axis=1))
    return SummedRidge(names, finished, bias, choice.ridge, choice.sharpness, f1, held)


def _chosen(
    maps: Mapping[str, Sequence[FeatureMap]],
    training: Training,
    classes: np.ndarray,
    some: np.ndarray,
    chooses: bool,
) -> tuple[list[Part], Choice]:
    parts, kernels, usual = [], [], []
    for name, tried in maps.items():
        values = training.channels[name].values[some]
        for mapping in (own.fitted(values, classes[some]) for own in tried):
            mean, kernel = _centred_kernel(mapping, values, training.threads)
            # Rows that are all alike differ by rounding alone, which must not be magnified.
            variance = max(float(np.trace(kernel)) / len(kernel), 1e-8)
            parts.append(Part(name, mapping, mean, variance**0.5))
            kernels.append(kernel / np.float32(variance))
            usual.append(1 / len(tried) / len(maps))
    targets = Targets.of(classes[some], None if training.groups is None else training.groups[some])
    if chooses:
        choice = choose(kernels, np.array(usual), targets)
    else:
        choice = choose([np.mean(kernels, axis=0)], np.ones(1), targets)._replace(shares=np.array(usual))
    shared = (replace(part, share=float(share)) for part, share in zip(parts, choice.shares, strict=True))
    return sorted((part for part in shared if part.share), key=lambda part: -part.share), choice


def _centred_kernel(mapping: FeatureMap, values: Any, threads: int) -> tuple[np.ndarray, np.ndarray]:
    blocks, width = _blocks(values.shape[0]), mapping.transform(values[:1]).shape[1]
    rows = np.empty((values.shape[0], width), np.float32)
    mapped = thread_map(lambda at: mapping.transform(values[at]), blocks, threads)
    for at, block in zip(blocks, mapped, strict=True):
        rows[at] = block
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    rows -= mean
    stretches = (rows[:, start : start + 4096] for start in range(0, rows.shape[1], 4096))
    return mean, np.asarray(sum(thread_map(lambda own: own @ own.T, stretches, threads)))


def _in_dual(
    parts: Sequence[Part], choice: Choice, training: Training, targets: Targets, some: np.ndarray
) -> list[np.ndarray]:
    """The weights of each part, and then the bias."""
    coefficients = choice.coefficients.astype(np.float32)

    def weights_of(part: Part) -> np.ndarray:
        products = (part.rows(training.channels, at).T @ coefficients[at] for at in _blocks(len(some)))
        return sum(products, np.zeros(1))

    return [*thread_map(weights_of, parts, training.threads), choice.coefficients.sum(axis=0, keepdims=True)]


def _in_primal(
    parts: Sequence[Part], choice: Choice, training: Training, targets: Targets, some: np.ndarray
) -> list[np.ndarray]:
    ends = np.cumsum([len(part.mean) for part in parts])

    def joined(rows: Any) -> np.ndarray:
        mapped = [part.rows(training.channels, rows) for part in parts]
        return np.hstack([*mapped, np.ones((len(mapped[0]), 1), np.float32)])

    subset = np.empty((len(some), ends[-1] + 1), np.float32)
    for at in _blocks(len(some)):
        subset[at] = joined(some[at])
    with RowBlocks(thread_map(joined, _blocks(len(targets.classes)), training.threads)) as blocks:
        model = fit_ridge(blocks, targets.values, targets.weights, choice.ridge, subset, training.threads)
    if model.unconverged:
        warnings.warn("the ridge regression on all rows did not converge", DataWarning, stacklevel=2)
    return np.split(model.weights, ends)
