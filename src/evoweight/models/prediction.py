"""What `evoweight predict` does: from the paths that a user names to rows of CSV."""

import csv
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO, cast

import numpy as np
from scipy import sparse

from evoweight.csv_text import escape
from evoweight.errors import DataWarning, InputError, some, stop_if_any
from evoweight.intake.feature_tables import from_matrix, read_like
from evoweight.intake.imported_counts import ImportedCounts
from evoweight.intake.inspection import inspect_samples, notes_of
from evoweight.intake.new_samples import new_samples
from evoweight.intake.reading import read_unlabelled_counts
from evoweight.intake.settings import DataSettings
from evoweight.models.model import Model
from evoweight.weighting.term_weighting import TermWeighting


def write_predictions(model: Model, paths: Sequence[Path], out: TextIO) -> None:
    """Every input is checked first, so the output is whole or empty."""
    stop_if_any([f"{path}: no such folder or file" for path in paths if not path.exists()])
    names, samples = _files(model, paths) if model._sources else _rows(model, paths)
    scores = model.decision_function(samples)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["sample", "label", *map(escape, model.classes_)])
    for name, row in zip(names, scores, strict=True):
        writer.writerow([escape(name), escape(model.classes_[row.argmax()]), *row.tolist()])


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=2)


def _files(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any]:
    settings, reading, ignored = model._sources[0].settings, model._reading or {}, list[Path]()
    samples = [
        sample
        for path in paths
        for sample in new_samples(path, settings.takes, reading.get("archive", False), ignored)
    ]
    findings = dict(zip(map(str, samples), inspect_samples(samples, settings, memo=None), strict=True))
    stop_if_any([finding.problem for finding in findings.values() if finding.problem])
    if wanted := reading.get("form"):
        others = ((name, f.form) for name, f in findings.items() if f.form not in ("", wanted))
        stop_if_any([f"{name}: has {form}, but the model takes {wanted}" for name, form in others])
    if ignored:
        _warn(f"ignored: {some(sorted(map(str, ignored)), 20)}")
    if blank := [name for name, finding in findings.items() if finding.blank]:
        _warn(f"these are blank, so their labels mean nothing: {some(blank, 20)}")
    for note in notes_of(findings):
        _warn(note)
    return list(map(str, samples)), [sample if sample.part else sample.path for sample in samples]


def _rows(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any]:
    names, parts = list[str](), list[Any]()
    for path in paths:
        if path.is_dir():
            raise InputError(
                f"{path}: this model was trained on a file of rows, so it takes such files, not folders"
            )
        imported: Any
        if model.formula_:
            imported = read_unlabelled_counts(path, DataSettings.parse({"path": str(path), **model._reading}))
            imported.problems += imported.bad_cells()
        elif model._reading:
            imported = read_like(path, model._reading)
        else:
            imported = from_matrix(read_unlabelled_counts(path, DataSettings(path=str(path))))
        stop_if_any([f"{path}, {problem}" for problem in imported.problems])
        names += imported.names if len(paths) == 1 else (f"{path}:{name}" for name in imported.names)
        parts.append(_in_model_order(imported, model, path) if model.formula_ else imported.cells)
    return names, sparse.vstack(parts, format="csr") if model.formula_ else np.vstack(parts)


def _in_model_order(imported: ImportedCounts, model: Model, path: Path) -> sparse.csr_array:
    """Terms are matched by name where both sides have names, and otherwise by place."""
    counts, wanted = imported.counts, cast(TermWeighting, model._classifier.weighting).n_features_in_
    if not (imported.terms and model._terms) or list(imported.terms) == list(model._terms):
        if counts.shape[1] != wanted:
            raise InputError(f"{path}: has {counts.shape[1]} terms, but the model was trained on {wanted}")
        return counts
    place_of = {term: place for place, term in enumerate(model._terms)}
    missing, unknown = (
        sorted(set(place_of) - set(imported.terms)),
        sorted(set(imported.terms) - set(place_of)),
    )
    if missing and not imported.lists_only_used_terms:
        raise InputError(f"{path}: lacks the model's term {some(missing)}")
    if len(place_of) < wanted or len(set(imported.terms)) < len(imported.terms):
        raise InputError(f"{path}: term names repeat, so the columns must stand in the order of training")
    if unknown:
        _warn(f"{path}: the model does not know the term {some(unknown)}")
    columns, places = (
        np.array([(at, place_of[t]) for at, t in enumerate(imported.terms) if t in place_of], int)
        .reshape(-1, 2)
        .T
    )
    return counts @ sparse.csr_array(
        (np.ones(len(columns)), (columns, places)), shape=(counts.shape[1], wanted)
    )
