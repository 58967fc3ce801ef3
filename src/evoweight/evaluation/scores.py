"""What every method ends as: class scores. Metrics, statistics and figures read nothing else."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from evoweight.support.formats import OLD_ENSEMBLE_SCORES, SCORES
from evoweight.support.storage import Provenance, get_texts, put_state, put_texts, read_provenance

_TEXTS = ("classes", "samples", "groups", "truth")


@dataclass(frozen=True)
class Scores:
    """Of one fold's test rows."""

    scores: np.ndarray
    classes: np.ndarray
    samples: np.ndarray
    groups: np.ndarray
    truth: np.ndarray
    learned: dict[str, Any]
    """What the method chose on training rows: `formula`, `c` and `validation_f1`."""
    held: dict[str, np.ndarray] = field(default_factory=dict)
    """By sample, the scores of the training rows that were held out."""

    @property
    def predicted(self) -> np.ndarray:
        return self.classes[self.scores.argmax(axis=1)]

    def of(self, samples: np.ndarray) -> np.ndarray:
        """Of test rows or held-out training rows, and NaN for the others."""
        known = self.held | dict(zip(self.samples, self.scores, strict=True))
        return np.array([known.get(name, np.full(len(self.classes), np.nan)) for name in samples])

    def by_group(self) -> "Scores":
        """The mean of each group's class scores. A group's truth is empty if its samples differ in label."""
        groups = np.unique(self.groups)
        members = [self.groups == group for group in groups]
        labels = (set(self.truth[rows]) for rows in members)
        truth = np.array([found.pop() if len(found) == 1 else "" for found in labels])
        means = np.array([self.scores[rows].mean(axis=0) for rows in members])
        return Scores(means, self.classes, groups, groups, truth, self.learned)


def write_scores(
    path: Path,
    provenance: Provenance,
    folds: Mapping[str, Scores],
    at_top: bool,
    classifier: dict[str, Any] | None = None,
) -> None:
    """With `at_top`, the file's one fold is also linked at the top, where version 1 kept it.

    The state of that fold's `classifier` may be kept with it.
    """
    with SCORES.create_hdf5(path, provenance) as file:
        for fold, found in folds.items():
            group = file.create_group(fold)
            group["scores"], group["held"] = found.scores, list(found.held.values())
            group.attrs["learned"] = json.dumps(found.learned)
            put_texts(group, "held_samples", found.held)
            for name in _TEXTS:
                put_texts(group, name, getattr(found, name))
        if at_top:
            file.update(group)
            file.attrs.update(group.attrs)
        if classifier:
            put_state(group, "classifier", classifier)


def read_classifier(path: Path, fold: str) -> dict[str, Any]:
    return SCORES.read_state(path, f"{fold}/classifier")


def read_scores(path: Path, held: bool = False) -> dict[str, Scores]:
    """By fold."""

    def of_fold(group: h5py.Group) -> Scores:
        texts = {name: get_texts(group, name) for name in _TEXTS}
        known = zip(get_texts(group, "held_samples"), group["held"][:], strict=True) if held else ()
        return Scores(
            group["scores"][:], learned=json.loads(group.attrs["learned"]), held=dict(known), **texts
        )

    with SCORES.open_hdf5(path, OLD_ENSEMBLE_SCORES) as file:
        groups = {name: item for name, item in file.items() if isinstance(item, h5py.Group)}
        groups = groups or {read_provenance(path)["wildcards"]["fold"]: file}
        return {fold: of_fold(groups[fold]) for fold in sorted(groups, key=lambda name: (len(name), name))}
