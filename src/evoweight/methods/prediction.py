"""What `evoweight predict` does: from the paths that a user names to rows of CSV."""

import csv
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from scipy import sparse

from evoweight.data.inspection import inspect_samples, notes_of
from evoweight.data.new_samples import new_samples
from evoweight.data.reading import read_unlabelled_counts
from evoweight.data.settings import DataSettings
from evoweight.data.tables.feature_tables import from_matrix, read_like
from evoweight.data.tables.imported import ImportedCounts
from evoweight.methods.model import Model
from evoweight.support.csv_text import escape
from evoweight.support.errors import DataWarning, InputError, some, stop_if_any


def write_predictions(model: Model, paths: Sequence[Path], out: TextIO) -> None:
    """Every input is checked first, so the output is whole or empty."""
    stop_if_any([f"{path}: no such folder or file" for path in paths if not path.exists()])
    names, samples = _files(model, paths) if model.channels else _rows(model, paths)
    scores = model.decision_function(samples)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["sample", "label", *map(escape, model.classes_)])
    for name, row in zip(names, scores, strict=True):
        writer.writerow([escape(name), escape(model.classes_[row.argmax()]), *row.tolist()])


def _warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=2)


def _files(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any]:
    descriptor, reading, ignored = (
        next(iter(model.channels.values()))[0].descriptor,
        model.reading or {},
        list[Path](),
    )
    samples = [sample for path in paths for sample in new_samples(path, descriptor.takes, reading, ignored)]
    repeated = {path for path, times in Counter(sample.path for sample in samples).items() if times > 1}
    names = [f"{s}[{s.mask}]" if s.mask and s.path in repeated else str(s) for s in samples]
    seen = inspect_samples(samples, descriptor.takes, descriptor.reading(), memo=None)
    findings = dict(zip(names, seen, strict=True))
    stop_if_any([finding.problem for finding in findings.values() if finding.problem])
    if wanted := reading.get("form"):
        others = ((name, f.form) for name, f in findings.items() if f.form not in ("", wanted))
        stop_if_any([f"{name}: has {form}, but the model takes {wanted}" for name, form in others])
    if (stains := reading.get("stains")) is not None:
        kinds = {
            count: f"an image of {count} channels" if count else "grey or RGB"
            for count in (stains, *(f.stains for f in seen))
        }
        unlike = ((name, kinds[f.stains]) for name, f in findings.items() if f.stains != stains)
        stop_if_any([f"{name}: is {kind}, but the model takes {kinds[stains]}" for name, kind in unlike])
    if ignored:
        _warn(f"ignored: {some(sorted(map(str, ignored)), 20)}")
    if blank := [name for name, finding in findings.items() if finding.blank]:
        _warn(f"these are blank, so their labels mean nothing: {some(blank, 20)}")
    for note in notes_of(findings):
        _warn(note)
    return names, [sample.given for sample in samples]


def _rows(model: Model, paths: Sequence[Path]) -> tuple[list[str], Any]:
    names, parts, layout = list[str](), list[Any](), model.classifier.layout
    for path in paths:
        if path.is_dir():
            raise InputError(
                f"{path}: this model was trained on a file of rows, so it takes such files, not folders"
            )
        imported: Any
        if layout:
            imported = read_unlabelled_counts(path, DataSettings.parse({"path": str(path), **model.reading}))
            imported.problems += imported.bad_cells()
        elif model.reading:
            imported = read_like(path, model.reading)
        else:
            imported = from_matrix(read_unlabelled_counts(path, DataSettings(path=str(path))))
        stop_if_any([f"{path}, {problem}" for problem in imported.problems])
        names += imported.names if len(paths) == 1 else (f"{path}:{name}" for name in imported.names)
        parts.append(_in_model_order(imported, model, layout.terms, path) if layout else imported.values)
    return names, sparse.vstack(parts, format="csr") if layout else np.vstack(parts)


def _in_model_order(imported: ImportedCounts, model: Model, wanted: int, path: Path) -> sparse.csr_array:
    """Terms are matched by name where both sides have names, and otherwise by place."""
    counts = imported.values
    if not (imported.terms and model.terms) or list(imported.terms) == list(model.terms):
        if counts.shape[1] != wanted:
            raise InputError(f"{path}: has {counts.shape[1]} terms, but the model was trained on {wanted}")
        return counts
    place_of = {term: place for place, term in enumerate(model.terms)}
    missing, unknown = sorted(place_of.keys() - imported.terms), sorted(imported.terms - place_of.keys())
    if missing and not imported.lists_only_used_terms:
        raise InputError(f"{path}: lacks the model's term {some(missing)}")
    if len(place_of) < wanted or len(set(imported.terms)) < len(imported.terms):
        raise InputError(f"{path}: term names repeat, so the columns must stand in the order of training")
    if unknown:
        _warn(f"{path}: the model does not know the term {some(unknown)}")
    columns = [at for at, term in enumerate(imported.terms) if term in place_of]
    places = [place_of[imported.terms[at]] for at in columns]
    return counts @ sparse.csr_array((np.ones(len(columns)), (columns, places)), (counts.shape[1], wanted))
