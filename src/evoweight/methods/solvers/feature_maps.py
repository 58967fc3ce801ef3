"""What can stand before the SVM, beside a formula: nothing, a Gaussian kernel, or several maps joined."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from evoweight.data.layout import Layout
from evoweight.methods.method import State
from evoweight.methods.solvers.gaussian_maps import GaussianMap, restored_gaussian
from evoweight.weighting.counts import Counts
from evoweight.weighting.mixture import GAUSSIAN
from evoweight.weighting.weigher import Weigher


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
class GaussianOfWeights:
    weigher: Weigher
    gaussian: Any = field(default_factory=lambda: GaussianMap(may_root=False))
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

    def state(self) -> State:
        return {
            "kind": "gaussian of weights",
            "weigher": self.weigher.state(),
            "gaussian": self.gaussian.state(),
        }


@dataclass(frozen=True)
class JoinedMaps:
    """The fusion that models of 0.1.0 and 0.2.0 hold. Each of `maps` takes the next `widths` columns."""

    maps: Sequence[FeatureMap]
    widths: Sequence[int]
    scales: np.ndarray
    supervised = False

    @property
    def formula(self) -> str:
        return " | ".join(part.formula for part in self.maps)

    def fitted(self, X: Counts, labels: np.ndarray) -> FeatureMap:
        return self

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
        return GaussianOfWeights(Weigher.restored(state["weigher"]), restored_gaussian(state["gaussian"]))
    return AsGiven() if state["kind"] == "given" else restored_gaussian(state)
