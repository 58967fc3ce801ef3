"""What every method ends as: class scores. Metrics, statistics and figures read nothing else.

A method's file has a group for each fold in it, named by the fold's number:

- `scores`: test samples x classes. For an SVM, these are its decision values
- `classes`, `samples`, `groups` and `truth`: text
- `probabilities` of the test samples, and for `best` also `unfamiliar`
- `called_positive` for a decision, and `limits` of the 90% interval for a number
- `sizes` and `deciding`, where a row is a group: how many samples it has, and the names of those that decided
- `held` and `held_samples`: scores of training rows from fits that left them out, and those rows' names
- attribute `learned`: JSON with the columns of `formulas.csv`
- attribute `outcome`: JSON that says what kind of label `truth` is
- `classifier/`: the weights of a `best` that may become the saved model
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from evoweight.evaluation.bags import means_by
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.support.formats import OLD_ENSEMBLE_SCORES, SCORES
from evoweight.support.storage import Provenance, get_texts, put_state, put_texts, read_provenance

_TEXTS = ("classes", "samples", "groups", "truth")
_OPTIONAL = ("probabilities", "unfamiliar", "limits", "called_positive", "sizes")
_OF_ROWS = ("scores", "samples", "groups", "truth", "deciding", *_OPTIONAL)


@dataclass(frozen=True)
class Scores:
    """The class scores of one fold's test rows."""

    scores: np.ndarray
    classes: np.ndarray
    samples: np.ndarray
    groups: np.ndarray
    truth: np.ndarray
    learned: dict[str, Any]
    """The number of training `rows`, and what they gave: `formula`, `c` and `validation_f1`."""
    held: dict[str, np.ndarray] = field(default_factory=dict)
    """By sample, the scores of the training rows that were held out."""
    probabilities: np.ndarray | None = None
    unfamiliar: np.ndarray | None = None
    """Known only for a model."""
    gains: dict[str, float] = field(default_factory=dict)
    """By channel: what it adds to the true class's lead over the others, where scores are sums of such."""
    named: np.ndarray | None = None
    """Another tool's labels, which need not be those of its highest scores."""
    outcome: Outcome = field(default_factory=Classes)
    limits: np.ndarray | None = None
    """For a number, the two ends of each row's interval."""
    called_positive: np.ndarray | None = None
    deciding: np.ndarray | None = None
    """Where each row is a group: the names of the samples that decided its answer, a line each."""
    sizes: np.ndarray | None = None
    """How many samples each such group has."""

    @property
    def noun(self) -> str:
        """What a row is."""
        return "sample" if self.deciding is None else "group"

    @property
    def measures(self) -> dict[str, float]:
        return self.outcome.measures(self.truth, self.classes, self.scores)

    @property
    def predicted(self) -> np.ndarray:
        return self.outcome.decoded(self.scores, self.classes) if self.named is None else self.named

    @property
    def probability_of_predicted(self) -> np.ndarray:
        """It need not be the highest: the label weighs all classes alike, and probabilities do not."""
        assert self.probabilities is not None
        return self.probabilities[self.predicted[:, None] == self.classes]

    @property
    def is_grouped(self) -> bool:
        """Whether any samples share a group. Groups of one are independent samples."""
        return any(self.groups) and len(set(self.groups.tolist())) < len(self.groups)

    def of(self, samples: np.ndarray) -> np.ndarray:
        """The scores of these samples.

        One that is neither a test row nor a held-out training row gets NaN.
        """
        known = self.held | dict(zip(self.samples, self.scores, strict=True))
        return np.array([known.get(name, np.full(len(self.classes), np.nan)) for name in samples])

    def rows(self, rows: np.ndarray) -> "Scores":
        kept = {name: values[rows] for name in _OF_ROWS if (values := getattr(self, name)) is not None}
        return replace(self, **kept)

    @classmethod
    def pooled(cls, folds: Sequence["Scores"]) -> "Scores":
        """The test rows of all folds. A class that a fold did not train on has its lowest score there."""
        classes = np.unique(np.concatenate([tested.classes for tested in folds]))

        def widened(tested: "Scores", name: str) -> np.ndarray:
            if (values := getattr(tested, name)).ndim == 1 or name == "limits":
                return values
            wide = np.full(
                (len(values), len(classes)), values.min(initial=0) - 1 if name == "scores" else 0.0
            )
            wide[:, np.searchsorted(classes, tested.classes)] = values
            return wide

        known = (name for name in _OF_ROWS if all(getattr(tested, name) is not None for tested in folds))
        joined: dict[str, Any] = {n: np.concatenate([widened(tested, n) for tested in folds]) for n in known}
        return cls(classes=classes, learned={}, outcome=folds[0].outcome, **joined)

    def by_group(self) -> "Scores":
        """The mean of each group's class scores. A group's truth is empty if its samples differ in label."""
        if self.deciding is not None:
            return self
        groups, firsts, members = np.unique(self.groups, return_index=True, return_inverse=True)
        is_mixed = np.bincount(members, self.truth != self.truth[firsts][members]) > 0
        means, truth = means_by(members, self.scores), np.where(is_mixed, "", self.truth[firsts])
        sizes = np.bincount(members)
        return Scores(
            means, self.classes, groups, groups, truth, self.learned, outcome=self.outcome, sizes=sizes
        )

    def of_pure_groups(self) -> "Scores":
        """A row for each group that has one label."""
        groups = self.by_group()
        return groups.rows(groups.truth != "")


def write_scores(
    path: Path,
    provenance: Provenance,
    folds: Mapping[str, Scores],
    classifier: dict[str, Any] | None = None,
) -> None:
    """A file of one fold may keep the state of that fold's `classifier`."""
    with SCORES.create_hdf5(path, provenance) as file:
        for fold, tested in folds.items():
            group = file.create_group(fold)
            group["scores"], group["held"] = tested.scores, list(tested.held.values())
            group.attrs.update(learned=json.dumps(tested.learned), gains=json.dumps(tested.gains))
            group.update(
                {name: values for name in _OPTIONAL if (values := getattr(tested, name)) is not None}
            )
            group.attrs["outcome"] = tested.outcome.model_dump_json()
            put_texts(group, "held_samples", tested.held)
            for name in (*_TEXTS, *["deciding"] * (tested.deciding is not None)):
                put_texts(group, name, getattr(tested, name))
        if classifier:
            put_state(group, "classifier", classifier)


def read_classifier(path: Path, fold: str) -> dict[str, Any]:
    return SCORES.read_state(path, f"{fold}/classifier")


def read_scores(path: Path, held: bool = False) -> dict[str, Scores]:
    """The file's scores, by fold."""

    def of_fold(group: h5py.Group) -> Scores:
        texts = {name: get_texts(group, name) for name in (*_TEXTS, "deciding") if name in group}
        known = zip(get_texts(group, "held_samples"), group["held"][:], strict=True) if held else ()
        arrays = {name: group[name][:] for name in ("scores", *_OPTIONAL) if name in group}
        learned, gains = (json.loads(group.attrs.get(name, "{}")) for name in ("learned", "gains"))
        outcome = Outcome.model_validate(json.loads(group.attrs.get("outcome", Classes().model_dump_json())))
        return Scores(learned=learned, held=dict(known), gains=gains, outcome=outcome, **texts, **arrays)

    with SCORES.open_hdf5(path, OLD_ENSEMBLE_SCORES) as file:
        groups = {name: item for name, item in file.items() if isinstance(item, h5py.Group)}
        # Version 1 kept a single fold at the top.
        groups = groups or {read_provenance(path)["wildcards"]["fold"]: file}
        return {fold: of_fold(groups[fold]) for fold in sorted(groups, key=lambda name: (len(name), name))}
