"""What can stand before the SVM, beside a formula: nothing, a Gaussian kernel, or several maps joined."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from evoweight.data.layout import Layout
from evoweight.methods.method import State
from evoweight.methods.solvers.linear_model import square_lengths, unit_scale
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import Counts, dense
from evoweight.weighting.mixture import GAUSSIAN
from evoweight.weighting.weigher import Weigher

_MOST_LANDMARKS = 2000
_ROWS_FOR_SCALE = 500


class FeatureMap(Protocol):
    @property
    def formula(self) -> str: ...
    @property
    def supervised(self) -> bool: ...
    def fitted(self, X: Counts, labels: np.ndarray, /) -> "FeatureMap": ...
    def transform(self, X: Counts, /) -> np.ndarray: ...
    def state(self) -> State: ...


class AsGiven:
    formula, supervised = "", False

    def fitted(self, X: np.ndarray, labels: np.ndarray) -> FeatureMap:
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X, np.float32)

    def state(self) -> State:
        return {"kind": "given"}


@dataclass(frozen=True)
class GaussianMap:
    """Nystrom's map of a Gaussian kernel, exact on up to 2000 training rows.

    Histograms enter as square roots. Directions of more than the mean variance are damped, since a few of
    them would otherwise make up the whole distance.
    """

    formula, supervised = "gaussian", False
    learned: State = field(default_factory=dict)
    may_root: bool = True

    def fitted(self, X: Counts, labels: np.ndarray) -> FeatureMap:
        rooted = self.may_root and bool(X.min() >= 0)
        rows = _dense(X[np.random.default_rng(0).permutation(X.shape[0])[:_MOST_LANDMARKS]], rooted)
        with one_blas_thread():
            state = gaussian_of(rows)
            values, vectors = np.linalg.eigh(likeness(state["landmarks"], state["landmarks"], state["gamma"]))
        mixing = vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])
        return GaussianMap({"kind": "gaussian", "rooted": rooted, "mixing": mixing, **state})

    def transform(self, X: Counts) -> np.ndarray:
        state = self.learned
        with one_blas_thread():
            rows = _dense(X, state["rooted"]) @ state["whitening"]
            return (likeness(rows, state["landmarks"], state["gamma"]) @ state["mixing"]).astype(np.float32)

    def absorbing(self, weights: np.ndarray) -> tuple[FeatureMap, np.ndarray]:
        """A map and weights with the same product. This map has a column a class, and not one a landmark."""
        return GaussianMap(self.learned | {"mixing": self.learned["mixing"] @ weights}), np.eye(
            weights.shape[1]
        )

    def state(self) -> State:
        return self.learned


def likeness(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    """The Gaussian kernel. Importing scikit-learn's would take longer than a prediction does."""
    distances = square_lengths(rows)[:, None] + square_lengths(others) - 2 * (rows @ others.T)
    return np.exp(-gamma * np.maximum(distances, 0))


def gaussian_of(rows: np.ndarray) -> State:
    """The kernel's `whitening` and `gamma`, and these rows after that whitening as `landmarks`."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
    whitening = axes / np.sqrt(np.maximum(variances, 0) + (variances.mean() or 1))
    landmarks = rows @ whitening
    gamma = 1 / (float(4 * landmarks.var(axis=0).sum()) or 1)
    return {"whitening": whitening, "landmarks": landmarks, "gamma": gamma}


@dataclass(frozen=True)
class GaussianOfWeights:
    weigher: Weigher
    gaussian: Any = GaussianMap(may_root=False)
    supervised = False

    @property
    def formula(self) -> str:
        return f"{GAUSSIAN}({self.weigher.formula})"

    @property
    def layout(self) -> Layout:
        return self.weigher.layout

    def fitted(self, X: Counts, labels: np.ndarray) -> FeatureMap:
        weigher = self.weigher.fitted(X, labels)
        return GaussianOfWeights(weigher, self.gaussian.fitted(weigher.transform(X), labels))

    def transform(self, X: Counts) -> np.ndarray:
        return self.gaussian.transform(self.weigher.transform(X))

    def absorbing(self, weights: np.ndarray) -> tuple[FeatureMap, np.ndarray]:
        gaussian, weights = self.gaussian.absorbing(weights)
        return GaussianOfWeights(self.weigher, gaussian), weights

    def state(self) -> State:
        return {
            "kind": "gaussian of weights",
            "weigher": self.weigher.state(),
            "gaussian": self.gaussian.state(),
        }


def _dense(X: Counts, rooted: bool) -> np.ndarray:
    rows = dense(X)
    return np.sqrt(np.maximum(rows, 0)) if rooted else rows


@dataclass(frozen=True)
class JoinedMaps:
    """Each of `maps` takes the next `widths` columns."""

    maps: Sequence[FeatureMap]
    widths: Sequence[int]
    scales: np.ndarray
    """Before fitting, the spread that each map's output is to have. After it, the factor that gives that."""

    @property
    def formula(self) -> str:
        return " | ".join(part.formula for part in self.maps)

    @property
    def supervised(self) -> bool:
        return any(part.supervised for part in self.maps)

    def fitted(self, X: Counts, labels: np.ndarray) -> FeatureMap:
        maps, factors, some = [], [], np.random.default_rng(0).permutation(X.shape[0])[:_ROWS_FOR_SCALE]
        for mapping, part in zip(self.maps, self._parts(X), strict=True):
            maps.append(mapping.fitted(part, labels))
            rows = maps[-1].transform(part[some])
            factors.append(unit_scale(square_lengths(rows - rows.mean(axis=0))))
        return JoinedMaps(maps, self.widths, np.multiply(factors, self.scales).astype(np.float32))

    def transform(self, X: Counts) -> np.ndarray:
        parts = zip(self.maps, self._parts(X), self.scales, strict=True)
        return np.hstack([mapping.transform(part) * scale for mapping, part, scale in parts])

    def _parts(self, X: Counts) -> list[Counts]:
        return [X[:, start:stop] for start, stop in pairwise(np.cumsum([0, *self.widths]))]

    def state(self) -> State:
        maps = [part.state() for part in self.maps]
        return {"kind": "joined", "maps": maps, "widths": tuple(self.widths), "scales": self.scales}


def restored_map(state: State) -> FeatureMap:
    if state["kind"] == "joined":
        return JoinedMaps(list(map(restored_map, state["maps"])), state["widths"], state["scales"])
    if state["kind"] == "formula":
        return Weigher.restored(state)
    if state["kind"] == "gaussian of weights":
        return GaussianOfWeights(Weigher.restored(state["weigher"]), GaussianMap(state["gaussian"]))
    return GaussianMap(state) if state["kind"] == "gaussian" else AsGiven()
