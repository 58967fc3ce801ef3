"""A fitted ridge regression on several channels' mapped rows, each with its share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evoweight.data.covariates import COVARIATES
from evoweight.methods.covariates import CovariateCoding, factor_values
from evoweight.methods.method import Channels, Classifier, LinearPart, State, Training
from evoweight.methods.solvers.feature_maps import restored_map
from evoweight.methods.solvers.linear_model import LinearModel
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import row_slices
from evoweight.weighting.weigher import Weigher

_ROWS_A_BLOCK = 96
_NUMBERS = ("bias", "ridge", "validation_f1")


@dataclass(frozen=True)
class SummedRidge(Classifier):
    classes: np.ndarray
    parts: Sequence[dict[str, Any]]
    """Each with its `channel`, `share`, `scale`, `map`, and `weights` on the mapped rows.

    One with a `factor` has weights and `offsets` for each of that covariate's columns, side by side.
    """
    bias: np.ndarray
    ridge: float
    validation_f1: float
    held: Any = None
    covariates: CovariateCoding | None = None

    @property
    def reads(self) -> list[str]:
        return [part["channel"] for part in self.parts] + [
            COVARIATES for part in self.parts if "factor" in part
        ]

    @property
    def formula(self) -> str:
        return " | ".join(f"{p['share']:.2g} {_source(p)}: {p['map'].formula}" for p in self.parts)

    @property
    def layout(self) -> Any:
        return getattr(self.of_samples_alone().parts[0]["map"], "layout", None)

    @property
    def learned(self) -> dict[str, Any]:
        return {"formula": self.formula, "c": 1 / self.ridge, "validation_f1": self.validation_f1}

    def coding_of(self, channel: str) -> CovariateCoding | None:
        return self.covariates if channel == COVARIATES else None

    def of_samples_alone(self) -> Self:
        parts = [part for part in self.parts if part["channel"] != COVARIATES and "factor" not in part]
        return replace(self, parts=parts, covariates=None)

    def scores(self, channels: Channels) -> np.ndarray:
        return self.itemised(channels)[0]

    def itemised(self, channels: Channels) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        channels = self.covariates.applied(channels) if self.covariates else channels
        count = channels[self.reads[0]].values.shape[0]
        added = {channel: np.zeros((count, len(self.classes))) for channel in self.reads}
        with one_blas_thread():
            for part in self.parts:
                model = LinearModel(
                    np.vstack([part["weights"], part.get("offsets", np.zeros(len(self.classes)))])
                )
                factor = factor_values(channels, part["factor"]) if "factor" in part else np.ones((count, 1))
                for rows in blocks_of(count):
                    mapped = part["map"].transform(channels[part["channel"]].values[rows])
                    by_column = model.scores(mapped).reshape(-1, factor.shape[1], len(self.classes))
                    added[part["channel"]][rows] += np.einsum("ij,ijk->ik", factor[rows], by_column)
        return sum(added.values(), self.bias), added

    def mapped(self, channels: Channels) -> Iterator[np.ndarray]:
        """The models of 0.2.0 keep no `scale`."""
        for part in self.parts:
            yield part["map"].transform(channels[part["channel"]].values) * part.get(
                "scale", part["share"] ** 0.5
            )

    def linear_parts(self) -> tuple[list[LinearPart], Classifier | None]:
        linear = [LinearPart(p["channel"], p["map"], p["weights"]) for p in self.parts if _is_linear(p)]
        others = [part for part in self.parts if not _is_linear(part)]
        return linear, replace(self, parts=others) if others else None

    def only(self, channel: str) -> Self:
        return replace(self, parts=[part for part in self.parts if part["channel"] == channel])

    def held_out(self, training: Training) -> np.ndarray:
        return self.held

    def state(self) -> State:
        numbers = {name: getattr(self, name) for name in _NUMBERS}
        state = {"parts": [part | {"map": part["map"].state()} for part in self.parts], "ridge": numbers}
        return state | ({"covariates": self.covariates.state()} if self.covariates else {})

    @classmethod
    def restored(cls, state: State, classes: np.ndarray) -> Self:
        parts = [part | {"map": restored_map(part["map"])} for part in state["parts"]]
        coding = CovariateCoding.restored(state["covariates"]) if "covariates" in state else None
        return cls(classes, parts, **{name: state["ridge"][name] for name in _NUMBERS}, covariates=coding)


def _source(part: dict[str, Any]) -> str:
    return "*".join(part[key] for key in ("channel", "factor") if key in part)


def _is_linear(part: dict[str, Any]) -> bool:
    """Only words are normalised: see `weigher_of`."""
    return isinstance(part["map"], Weigher) and part["map"].settings.normalise != "none"


def blocks_of(count: int) -> list[slice]:
    return list(row_slices((count, 1), _ROWS_A_BLOCK))
