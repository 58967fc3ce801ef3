"""A fitted ridge regression on several channels' mapped rows, each with its share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from evoweight.methods.method import Channels, Classifier, State, Training
from evoweight.methods.solvers.feature_maps import restored_map
from evoweight.methods.solvers.linear_model import LinearModel
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import row_slices

_ROWS_A_BLOCK = 96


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
        return " | ".join(f"{p['share']:.2g} {p['channel']}: {p['map'].formula}" for p in self.parts)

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
                for rows in blocks_of(count):
                    scores[rows] += model.scores(
                        part["map"].transform(channels[part["channel"]].values[rows])
                    )
        return scores

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return scipy.special.softmax(self.sharpness * scores, axis=1)

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        numbers = {name: getattr(self, name) for name in ("bias", "ridge", "sharpness", "validation_f1")}
        return {"parts": [part | {"map": part["map"].state()} for part in self.parts], "ridge": numbers}

    @classmethod
    def restored(cls, state: State, classes: np.ndarray) -> Self:
        return cls(classes, [p | {"map": restored_map(p["map"])} for p in state["parts"]], **state["ridge"])


def blocks_of(count: int) -> list[slice]:
    return list(row_slices((count, 1), _ROWS_A_BLOCK))
