"""Rows of features, and the files that hold them.

`counts.h5` holds:

- `counts/data`, `indices` and `indptr`, with attribute `shape`: samples x terms, as compressed sparse rows
- `samples/name`, `label`, `group` and `split`: UTF-8 text. `split` is `train`, `test` or `unused`
- `terms/word`, `level` and `cell`: terms run by level, then by cell (row by row), then by word
- `terms/name`: empty, unless the counts were imported with names
- attributes `words` and `grids`: the layout, with the rows and columns of each level
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from evoweight.data.layout import Layout
from evoweight.data.splits import Splits
from evoweight.encoders.stored_rows import StoredRows
from evoweight.support.formats import COLUMNS, COUNTS, DESCRIPTORS, SHARD, VOCABULARY
from evoweight.support.storage import Provenance, get_csr, get_state, get_texts, put_csr, put_texts


@dataclass(frozen=True)
class Features:
    """One channel's rows, without labels."""

    values: Any
    """Sparse counts; stored rows; an array, which for a table may hold text; or a list of series."""
    layout: Layout | None = None
    """Only words have one."""
    terms: Sequence[str] = ()
    """The names of imported counts."""


def channel_in(file: h5py.File, name: str) -> h5py.Group:
    """A file with one channel holds it at its top, whatever it is called."""
    return file[f"channels/{name}"] if "channels" in file else file


def write_vocabularies(path: Path, provenance: Provenance, vocabularies: Mapping[str, Any]) -> None:
    states = {f"channels/{name}/centres" if name else "centres": own for name, own in vocabularies.items()}
    VOCABULARY.write_states(path, provenance, **states)


def read_vocabulary(path: Path, channel: str = "") -> Any:
    with VOCABULARY.open_hdf5(path) as file:
        return get_state(channel_in(file, channel)["centres"])


def read_features(
    paths: Sequence[Path], samples: np.ndarray, fold: str, channel: str = "", leaves_vectors: bool = False
) -> Features:
    """Only the rows of these samples, so that a stage that learns never holds a test row.

    Dense words stay on the disk. With `leaves_vectors`, whole vectors do too.
    """
    row_of, rows = {name: row for row, name in enumerate(samples.tolist())}, dict[str, np.ndarray]()
    places, layout, stored = np.full((len(samples), 2), -1), None, None
    for number, path in enumerate(paths):
        with COUNTS.open_hdf5(path, COLUMNS, DESCRIPTORS, SHARD) as file:
            if "counts" in file:
                return _get_counts(file, samples)
            if "folds" in (group := channel_in(file, channel)):
                matrix, layout = group[f"folds/{fold}"], Layout.of(json.loads(group.attrs["layout"]))
            elif leaves_vectors:
                matrix = group["numbers"]
            else:
                rows.update((name, row.copy()) for name, row in get_columns(group) if name in row_of)
                continue
            stored, start = StoredRows(paths, places, matrix.shape[1], matrix.dtype), matrix.id.get_offset()
            for at, name in enumerate(get_texts(group, "samples").tolist()):
                if name in row_of:
                    places[row_of[name]] = number, start + at * stored.width * stored.dtype.itemsize
    if stored:
        assert (places >= 0).all(), "the files hold every sample"
        return Features(stored, layout)
    found = [rows[name] for name in samples]
    return Features(found if found[0].ndim > 1 else np.array(found))


def write_features(path: Path, provenance: Provenance, features: Features, splits: Splits, fold: str) -> None:
    """Write all samples' rows. Counts get labels and sides too, so that the file is a data set of its own."""
    if not features.layout:
        with COLUMNS.create_hdf5(path, provenance) as file:
            return put_columns(file, splits.samples, features.values)
    sides = np.full(len(splits.samples), "unused")
    for side, rows in splits.folds[fold].items():
        sides[rows] = side
    with COUNTS.create_hdf5(path, provenance) as file:
        put_csr(file.create_group("counts"), features.values)
        file.attrs.update(words=features.layout.words, grids=features.layout.grids)
        for name, values in features.layout.term_table().items():
            file[f"terms/{name}"] = values.astype(np.int32)
        put_texts(file, "terms/name", features.terms)
        columns = {"name": splits.samples, "label": splits.labels, "group": splits.groups, "split": [*sides]}
        for name, texts in columns.items():
            put_texts(file, f"samples/{name}", texts)


def _get_counts(file: h5py.File, samples: np.ndarray) -> Features:
    names = get_texts(file, "samples/name")
    wanted = np.isin(names, samples)
    assert np.array_equal(names[wanted], samples), "the rows of a fold are in the order of the split"
    layout = Layout.of({key: file.attrs[key] for key in ("words", "grids")})
    return Features(get_csr(file["counts"], wanted), layout, get_texts(file, "terms/name").tolist())


def put_columns(file: h5py.Group, samples: Iterable[str], rows: Any) -> None:
    """`rows` may hold text, or be series of unequal lengths."""
    put_texts(file, "samples", samples)
    if rows[0].ndim > 1:
        file["numbers"], file["steps"] = np.concatenate(rows), list(map(len, rows))
        return
    cells, is_text = np.asarray(rows), np.array([isinstance(cell, str) for cell in rows[0]], bool)
    file["is_text"], file["numbers"] = is_text, cells[:, ~is_text].astype(float)
    put_texts(file, "texts", cells[:, is_text].ravel())


def get_columns(file: h5py.Group) -> Iterable[tuple[str, np.ndarray]]:
    cells = file["numbers"][:]
    if "steps" in file:
        cells = np.split(cells, np.cumsum(file["steps"][:-1]))
    elif (is_text := file["is_text"][:]).any():
        numbers, cells = cells, np.empty((len(cells), len(is_text)), object)
        cells[:, ~is_text] = numbers
        cells[:, is_text] = file["texts"].asstr()[:].reshape(len(cells), -1)
    return zip(get_texts(file, "samples"), cells, strict=True)
