"""One channel under one map, as a part of a sum of kernels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evoweight.methods.covariates import factor_values
from evoweight.methods.method import Channels, State
from evoweight.methods.solvers.feature_maps import FeatureMap, restored_map


@dataclass(frozen=True)
class MappedChannel:
    """Its rows are centred, and scaled to a mean square length of its share."""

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
        centred = self.mapping.transform(channels[self.channel].values[rows]) - self.mean
        centred *= np.float32(self.scale)
        if not self.factor:
            return centred
        by_column = factor_values(channels, self.factor)[rows, :, None] * centred[:, None]
        return by_column.reshape(len(centred), -1)

    def state(self) -> State:
        return vars(self) | {"mapping": self.mapping.state()}

    @classmethod
    def restored(cls, state: State) -> Self:
        return replace(cls(**state), mapping=restored_map(state["mapping"]))
