"""What a search is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evoweight.data.layout import Layout
from evoweight.weighting.counts import Counts
from evoweight.weighting.formula import Weighting, weighting_text
from evoweight.weighting.weigher import Weigher, WeightingSettings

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

    @classmethod
    def of(cls, counts: Counts, labels: np.ndarray, groups: np.ndarray | None, *others: Any) -> "Problem":
        numbered = None if groups is None else np.unique(groups, return_inverse=True)[1]
        return cls(counts, np.unique(labels, return_inverse=True)[1], numbered, *others)

    @property
    def class_count(self) -> int:
        return int(self.classes.max()) + 1

    def rows(self, rows: np.ndarray) -> "Problem":
        classes = np.unique(self.classes[rows], return_inverse=True)[1]
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, counts=self.counts[rows], classes=classes, groups=groups)

    def weigher(self, formula: str) -> Weigher:
        return Weigher(formula, self.layout, self.weighting)


@dataclass(frozen=True)
class Outcome:
    weighting: Weighting
    fitness: float
    history: list[Record]
    """One record a generation."""
    details: Record
    front: list[Record] = field(default_factory=list)
    """The fittest formula of each size that beats all smaller ones."""

    @property
    def formula(self) -> str:
        return weighting_text(self.weighting)

    @property
    def fallback(self) -> str | None:
        """The standard scheme that is returned because evolution found nothing better."""
        return None if self.details.get("evolved", True) else self.details["rival"]
