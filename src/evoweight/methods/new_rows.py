"""Reads new counts or rows of a table in the way that a model takes them."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.data.dataset import Sample
from evoweight.data.media.kinds import Finding
from evoweight.data.reading import read_unlabelled_counts
from evoweight.data.settings import DataSettings
from evoweight.data.tables.feature_tables import from_matrix, read_like
from evoweight.data.tables.imported import ImportedCounts, ImportedRows
from evoweight.methods.model import Model
from evoweight.support.errors import DataWarning, InputError, some, stop_if_any


def new_rows(
    model: Model, paths: Sequence[Path]
) -> tuple[list[str], Any, list[tuple[Path, dict[Sample, Finding]]]]:
    """Their names, their values, and for each file its rows with their further columns."""
    listings = []
    names, parts, layout = list[str](), list[Any](), model.classifier.layout
    for path in paths:
        if path.is_dir():
            raise InputError(
                f"{path}: this model was trained on a file of rows, so it takes such files, not folders"
            )
        imported: Any
        if layout:
            imported = read_unlabelled_counts(
                path,
                DataSettings.parse(
                    {"path": str(path), "covariates": model.design.covariates, **model.reading}
                ),
                model.terms,
            )
            imported.problems += imported.bad_cells()
        elif model.reading:
            imported = read_like(path, model.reading)
        else:
            imported = from_matrix(read_unlabelled_counts(path, DataSettings(path=str(path))))
        stop_if_any([f"{path}, {problem}" for problem in imported.problems])
        names += imported.names if len(paths) == 1 else (f"{path}:{name}" for name in imported.names)
        parts.append(_in_model_order(imported, model, layout.terms, path) if layout else imported.values)
        listings.append((path, dict.fromkeys(_samples(imported, path, model.design.group_column), Finding())))
    return names, sparse.vstack(parts, format="csr") if layout else np.vstack(parts), listings


def _samples(imported: ImportedRows, path: Path, group_column: str) -> Iterator[Sample]:
    columns = imported.further | (
        {group_column: list(groups)} if (groups := imported.about_rows.get("group")) else {}
    )
    ids = imported.about_rows.get("sample")
    for row, name in enumerate(imported.names):
        further = tuple((header, cells[row]) for header, cells in columns.items())
        yield Sample(name, path, row=row, further=further, origin=ids[row] if ids else "")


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
        warnings.warn(f"{path}: the model does not know the term {some(unknown)}", DataWarning, stacklevel=2)
    columns = [at for at, term in enumerate(imported.terms) if term in place_of]
    places = [place_of[imported.terms[at]] for at in columns]
    return counts @ sparse.csr_array((np.ones(len(columns)), (columns, places)), (counts.shape[1], wanted))
