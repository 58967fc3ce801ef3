"""What a search is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evoweight.vocabulary.layout import Layout
from evoweight.weighting.counts import Counts
from evoweight.weighting.formula import Weighting
from evoweight.weighting.settings import WeightingSettings
from evoweight.weighting.term_weighting import TermWeighting

Record = dict[str, Any]
Reporter = Callable[[Record], None]


@dataclass(frozen=True)
class Problem:
    """Training rows only."""

    counts: Counts
    classes: np.ndarray
    """Numbered from 0, with none unused."""
    groups: np.ndarray | None
    layout: Layout
    weighting: WeightingSettings

    @property
    def class_count(self) -> int:
        return int(self.classes.max()) + 1

    def rows(self, rows: np.ndarray) -> "Problem":
        classes = np.unique(self.classes[rows], return_inverse=True)[1]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, counts=self.counts[rows], classes=classes, groups=groups)

    def weigher(self, formula: str) -> TermWeighting:
        return TermWeighting(formula, layout=self.layout, **self.weighting.model_dump())


@dataclass(frozen=True)
class Outcome:
    weighting: Weighting
    fitness: float
    history: list[Record]
    """One record a generation."""
    details: Record
    front: list[Record] = field(default_factory=list)
    """The fittest formula of each size that beats all smaller ones."""
