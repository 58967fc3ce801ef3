"""What every method ends as: class scores of one fold's test rows. See docs/outputs.md."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.storage import Format, Provenance, get_texts, put_texts

_SCORES = Format("evoweight-scores", 1)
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
            file["scores"] = self.scores
            file.attrs["learned"] = json.dumps(self.learned)
            for name in _TEXTS:
                put_texts(file, name, getattr(self, name))

    @classmethod
    def read(cls, path: Path) -> "Scores":
        with _SCORES.open_hdf5(path) as file:
            texts = {name: get_texts(file, name) for name in _TEXTS}
            return cls(file["scores"][:], learned=json.loads(file.attrs["learned"]), **texts)
