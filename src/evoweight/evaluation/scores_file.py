"""What every method ends as: class scores of one fold's test rows. See docs/outputs.md."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from evoweight.storage import Format, Provenance, get_texts, put_texts

_SCORES = Format("evoweight-scores", 1)
_FOLDS = Format("evoweight-ensemble-scores", 1)
_TEXTS = ("classes", "samples", "groups", "truth")


@dataclass(frozen=True)
class Scores:
    scores: np.ndarray
    classes: np.ndarray
    samples: np.ndarray
    groups: np.ndarray
    truth: np.ndarray
    learned: dict[str, Any]
    """What the method chose on training rows: `formula`, `c` and `validation_f1`."""

    @property
    def predicted(self) -> np.ndarray:
        return self.classes[self.scores.argmax(axis=1)]

    def write(self, path: Path, provenance: Provenance) -> None:
        with _SCORES.create_hdf5(path, provenance) as file:
            self._put(file)

    @classmethod
    def read(cls, path: Path) -> "Scores":
        with _SCORES.open_hdf5(path) as file:
            return cls._get(file)

    def _put(self, group: h5py.Group) -> None:
        group["scores"] = self.scores
        group.attrs["learned"] = json.dumps(self.learned)
        for name in _TEXTS:
            put_texts(group, name, getattr(self, name))

    @classmethod
    def _get(cls, group: h5py.Group) -> "Scores":
        texts = {name: get_texts(group, name) for name in _TEXTS}
        return cls(group["scores"][:], learned=json.loads(group.attrs["learned"]), **texts)


def best_learned(paths: Iterable[Path]) -> dict[str, Any]:
    """Of the method that validated best on training rows."""
    return max((Scores.read(path).learned for path in paths), key=lambda found: found["validation_f1"])


def write_folds(path: Path, provenance: Provenance, folds: Mapping[str, tuple[Scores, np.ndarray]]) -> None:
    """An ensemble's scores of each fold, each with those of the training rows that it held out."""
    with _FOLDS.create_hdf5(path, provenance) as file:
        for fold, (scores, held) in folds.items():
            scores._put(file.create_group(fold))
            file[fold]["held"] = held


def read_folds(path: Path) -> dict[str, tuple[Scores, np.ndarray]]:
    with _FOLDS.open_hdf5(path) as file:
        return {fold: (Scores._get(file[fold]), file[fold]["held"][:]) for fold in sorted(file, key=int)}
