"""Counts in NumPy's, MATLAB's, svmlight's and our own files."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.data.layout import MOST_TERMS, Layout
from evoweight.data.media.arrays import first_of, read_arrays, texts_of
from evoweight.data.media.kinds import ARRAY_SUFFIXES
from evoweight.data.tables.imported import ImportedCounts
from evoweight.support.errors import InputError, Notice
from evoweight.support.formats import COUNTS
from evoweight.support.storage import get_csr, get_texts

_MATRIX_NAMES = ("counts", "x", "fea", "features")
_ROW_NAMES = {
    "label": ("labels", "label", "y", "gnd"),
    "group": ("groups", "group"),
    "split": ("split", "splits"),
    "sample": ("samples", "sample", "ids"),
}
_SVMLIGHT_START = re.compile(rb"(#[^\n]*\n)*[-+\d.\s]+[ \t](qid|\d+):[-+\d.]")
_MOST_UNUSED_TERMS = 100_000
_SPARSE_ARRAYS = {"csr": sparse.csr_array, "csc": sparse.csc_array}


def _from_arrays(path: Path) -> ImportedCounts:
    arrays = read_arrays(path)
    matrix = _matrix(arrays)
    if matrix is None:
        raise InputError(f"{path}: no matrix is called 'counts' or 'X'; it holds {', '.join(arrays)}")
    if np.ndim(matrix) != 2 or matrix.dtype.kind not in "buif":
        raise InputError(f"{path}: the counts must be a matrix of numbers, one row a sample")
    _refuse_huge(path, matrix.shape)
    by_role = {role: first_of(arrays, *names) for role, names in _ROW_NAMES.items()}
    terms = first_of(arrays, "terms", "vocabulary")
    imported = ImportedCounts(
        sparse.csr_array(matrix if matrix.dtype != np.float16 else matrix.astype(float)),
        () if terms is None else texts_of(terms),
        about_rows={role: texts_of(values) for role, values in by_role.items() if values is not None},
    )
    if imported.values.shape[0] != len(imported.about_rows.get("label", ())) == imported.values.shape[1]:
        imported.values = sparse.csr_array(imported.values.T)
        imported.warnings.append(
            Notice("it has one column a label, so its columns are taken as the samples", file=path.name)
        )
    return imported


def _refuse_huge(path: Path, shape: tuple[int, ...]) -> None:
    """A sparse matrix can claim any shape in a few bytes."""
    if max(shape) > MOST_TERMS:
        raise InputError(
            f"{path}: it has {shape[0]:,} rows and {shape[1]:,} columns, and the limit is {MOST_TERMS:,} of "
            "each"
        )


def _matrix(arrays: dict[str, Any]) -> Any:
    if {"data", "indices", "indptr", "shape"} <= set(arrays):
        build = _SPARSE_ARRAYS[texts_of(arrays.get("format", "csr"))[0]]
        matrix = build((arrays["data"], arrays["indices"], arrays["indptr"]), shape=tuple(arrays["shape"]))
        matrix.check_format()
        return matrix
    if {"data", "row", "col", "shape"} <= set(arrays):
        return sparse.coo_array(
            (arrays["data"], (arrays["row"], arrays["col"])), shape=tuple(arrays["shape"])
        )
    matrices = [
        value
        for value in arrays.values()
        if min(getattr(value, "shape", ()), default=0) > 1 and value.ndim == 2
    ]
    named = first_of(arrays, *_MATRIX_NAMES)
    return matrices[0] if named is None and len(matrices) == 1 else named


def _from_svmlight(path: Path, keeps_unused: bool) -> ImportedCounts:
    from sklearn.datasets import load_svmlight_file  # Slow to import, and planning never comes here.

    counts, labels, queries = load_svmlight_file(str(path), zero_based=True, query_id=True)
    first = 0 if (counts.indices == 0).any() else 1
    about_rows: dict[str, Any] = {"label": texts_of(labels)}
    if len(queries):
        about_rows["group"] = texts_of(queries)
    # Hashed features have huge numbers, of which few are used.
    terms = np.unique(counts.indices)
    if keeps_unused or counts.shape[1] - len(terms) <= _MOST_UNUSED_TERMS:
        _refuse_huge(path, counts.shape)
        terms = np.arange(first, counts.shape[1])
    places = np.searchsorted(terms, counts.indices).astype(counts.indices.dtype)
    values = sparse.csr_array((counts.data, places, counts.indptr), (counts.shape[0], len(terms)))
    return ImportedCounts(values, texts_of(terms), about_rows=about_rows, lists_only_used_terms=True)


def _from_our_file(path: Path) -> ImportedCounts:
    with COUNTS.open_hdf5(path) as file:
        columns = {name: get_texts(file, f"samples/{name}") for name in ("name", "label", "group", "split")}
        counts, terms = get_csr(file["counts"]), get_texts(file, "terms/name").tolist()
        layout = Layout.of({key: file.attrs[key] for key in ("words", "grids")})
    used = columns["split"] != "unused"
    about_rows: dict[str, Any] = {
        role: values[used].tolist() for role, values in columns.items() if any(values)
    }
    about_rows["sample"] = about_rows.pop("name")
    imported = ImportedCounts(counts[used], terms, about_rows=about_rows, layout=layout)
    imported.vocabulary_rows = [at for at, side in enumerate(about_rows["split"]) if side == "train"]
    if "test" not in about_rows["split"]:
        del about_rows["split"]
    return imported


def read_count_file(path: Path, has_layout: bool = False) -> ImportedCounts | None:
    """Read the counts, or return None if the file is in none of these formats.

    With a layout, every term must keep its place.
    """
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(1 << 16)
    try:
        if suffix in ARRAY_SUFFIXES:
            return _from_arrays(path)
        if suffix in (".h5", ".hdf5"):
            return _from_our_file(path)
        # svmlight files often end in .txt or .dat, or in nothing.
        is_svmlight = suffix in (".svm", ".svmlight", ".libsvm") or _SVMLIGHT_START.match(start)
        return _from_svmlight(path, has_layout) if is_svmlight else None
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: cannot be read as counts ({error})") from None
