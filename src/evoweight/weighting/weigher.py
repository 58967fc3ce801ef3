"""Applies a formula to counts, and normalises each row."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from evoweight.data.layout import Layout
from evoweight.support.errors import DataWarning, InputError
from evoweight.support.settings import Settings
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import Counts, dense, row_slices, term_counts
from evoweight.weighting.formula import Weighting, nodes_of, weighting_text
from evoweight.weighting.schemes import resolve
from evoweight.weighting.scope import Scope, planes_of
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import ENCODED, lacking, needs_labels, statistics_for

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class WeightingSettings(Settings):
    """What every weighting shares, standard or evolved."""

    normalise: Literal["l2", "l1", "none"] = "l2"
    """How each row is scaled after weighting: `l2`, `l1` or `none`."""
    class_reduction: Literal["paper", "max", "mean"] = "paper"
    """How a statistic of each class becomes one value: `max`, `mean`, or `paper`, which is the mean for RF
    and the maximum for the rest.
    """


@dataclass(frozen=True)
class Weigher:
    text: str
    """A formula, or the name of a standard scheme."""
    layout: Layout
    settings: WeightingSettings = field(default_factory=WeightingSettings)
    statistics: dict[str, np.ndarray] = field(default_factory=dict)
    """What the formula's symbols have learned from training rows."""

    @cached_property
    def parts(self) -> Weighting:
        return resolve(self.text)

    @property
    def formula(self) -> str:
        return weighting_text(self.parts)

    @property
    def width(self) -> int:
        return self.layout.terms * sum(planes_of(part, self.layout) for part in self.parts)

    @property
    def supervised(self) -> bool:
        return needs_labels(nodes_of(self.parts))

    def fitted(self, counts: Counts, labels: np.ndarray | None) -> Self:
        if missing := lacking(nodes_of(self.parts), self.layout):
            raise InputError(f"the terminal {missing[0]} needs the encoder {ENCODED[missing[0]]}")
        names, reduction = statistics_for(nodes_of(self.parts)), self.settings.class_reduction
        if names and self.layout.components:
            counts = term_counts(counts, self.layout, np.arange(counts.shape[0]))
        return replace(self, statistics=learn_statistics(names, counts, labels, reduction, self.layout))

    def transform(self, counts: Counts) -> np.ndarray:
        weighted = np.empty((counts.shape[0], self.width), np.float32)
        # Residuals are stored in half precision, so single precision loses nothing of them.
        overflowed, precision = 0, np.float32 if self.layout.components else np.float64
        with one_blas_thread():
            for rows in row_slices(counts.shape):
                block = Scope(dense(counts[rows], precision), self.statistics, self.layout).weights(
                    *self.parts
                )
                overflowed += _normalise(block, self.settings.normalise)
                weighted[rows] = block
        if overflowed:
            message = f"the formula {self.formula} overflowed; the weights that did were set to 0"
            warnings.warn(message, DataWarning, stacklevel=2)
        return weighted

    def state(self) -> dict[str, Any]:
        described = {"kind": "formula", "formula": self.formula, "settings": self.settings.model_dump()}
        return described | {"layout": vars(self.layout), "statistics": self.statistics}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        settings = WeightingSettings.parse(state["settings"])
        return cls(state["formula"], Layout.of(state["layout"]), settings, state["statistics"])


def _normalise(block: np.ndarray, norm: str) -> int:
    """Normalise rows in place. Weights that overflowed become 0; return how many."""
    limit = _LARGEST_FLOAT32 if norm == "none" else np.finfo(block.dtype).max
    peaks = np.maximum(block.max(axis=1), -block.min(axis=1))
    overflowed = 0
    if not (peaks <= limit).all():
        bad = ~(np.abs(block) <= limit)
        block[bad], overflowed = 0, int(bad.sum())
        peaks = np.abs(block).max(axis=1)
    if norm != "none":
        # Dividing by the peak first keeps the squares within range.
        block /= np.where(peaks == 0, 1, peaks)[:, None]
        sizes = np.sqrt(np.einsum("ij,ij->i", block, block)) if norm == "l2" else np.abs(block).sum(axis=1)
        block *= 1 / np.where(sizes == 0, 1, sizes)[:, None]
    return overflowed
