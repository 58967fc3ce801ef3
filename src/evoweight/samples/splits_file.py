"""The saved split: every sample's name, label and group, and each fold's rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.storage import Format, Provenance

SPLITS = Format("evoweight-splits", 1)
ALL_ROWS = "all"
"""Under k-fold, the further fold that trains on every row and tests on none."""


@dataclass(frozen=True)
class Splits:
    samples: list[str]
    labels: list[str]
    groups: list[str]
    """Empty texts where the data set has no groups."""
    folds: dict[str, dict[str, list[int]]]
    """For each fold, its `train` and `test` rows."""

    @property
    def scored_folds(self) -> list[str]:
        return [fold for fold in self.folds if fold != ALL_ROWS]

    def of(self, fold: str, side: str, column: list[str]) -> np.ndarray:
        return np.array(column)[self.folds[fold][side]]

    def training_labels(self, fold: str) -> tuple[np.ndarray, np.ndarray | None]:
        """Labels and groups of a fold's training rows."""
        groups = self.of(fold, "train", self.groups) if self.groups[0] else None
        return self.of(fold, "train", self.labels), groups

    def test_rows(self, fold: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their names, groups and labels."""
        samples, groups, labels = (self.of(fold, "test", c) for c in (self.samples, self.groups, self.labels))
        return samples, groups, labels

    def as_json(self) -> dict[str, Any]:
        return vars(self)

    def write(self, path: Path, provenance: Provenance) -> None:
        SPLITS.write_json(path, provenance, self.as_json())

    @classmethod
    def read(cls, path: Path) -> "Splits":
        stored = SPLITS.read_json(path)
        return cls(stored["samples"], stored["labels"], stored["groups"], stored["folds"])
