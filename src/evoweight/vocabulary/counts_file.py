"""The counts file: one fold's counts, with the samples and terms that they are of. See docs/outputs.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

from evoweight.samples.splits_file import Splits
from evoweight.storage import Format, Provenance, get_texts, put_texts
from evoweight.vocabulary.layout import Layout

_COUNTS = Format("evoweight-counts", 1)
_CHUNK = 1 << 18


@dataclass(frozen=True)
class CountedRows:
    """One side of a fold."""

    counts: sparse.csr_array
    layout: Layout
    samples: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None


def write_counts(
    path: Path,
    provenance: Provenance,
    counts: sparse.csr_array,
    layout: Layout,
    splits: Splits,
    fold: str,
    terms: Sequence[str] = (),
) -> None:
    sides = np.full(len(splits.samples), "unused")
    for side, rows in splits.folds[fold].items():
        sides[rows] = side
    with _COUNTS.create_hdf5(path, provenance) as file:
        put_csr(file.create_group("counts"), counts)
        put_layout(file, layout)
        for name, values in layout.term_table().items():
            file[f"terms/{name}"] = values.astype(np.int32)
        put_texts(file, "terms/name", terms)
        columns = {
            "name": splits.samples,
            "label": splits.labels,
            "group": splits.groups,
            "split": list(sides),
        }
        for name, texts in columns.items():
            put_texts(file, f"samples/{name}", texts)


def read_counts(path: Path, side: str) -> CountedRows:
    """Only the rows of `side`, so a stage that learns never holds a test row."""
    with _COUNTS.open_hdf5(path) as file:
        wanted = get_texts(file, "samples/split") == side
        names, labels, groups = (get_texts(file, f"samples/{c}")[wanted] for c in ("name", "label", "group"))
        counts = get_csr(file["counts"], wanted)
        return CountedRows(counts, get_layout(file), names, labels, groups if any(groups) else None)


def read_all_counts(path: Path) -> tuple[sparse.csr_array, Layout, list[str], dict[str, np.ndarray]]:
    """The counts, their layout, the terms' names and the samples' columns."""
    with _COUNTS.open_hdf5(path) as file:
        columns = {name: get_texts(file, f"samples/{name}") for name in ("name", "label", "group", "split")}
        return get_csr(file["counts"]), get_layout(file), read_term_names(path), columns


def read_term_names(path: Path) -> list[str]:
    """Empty unless the counts were imported with names."""
    with _COUNTS.open_hdf5(path) as file:
        return get_texts(file, "terms/name").tolist()


def put_layout(file: h5py.File, layout: Layout) -> None:
    file.attrs.update(words=layout.words, grids=layout.grids)


def get_layout(file: h5py.File) -> Layout:
    return Layout.of({"words": file.attrs["words"], "grids": file.attrs["grids"]})


def put_csr(group: h5py.Group, matrix: sparse.csr_array) -> None:
    group.attrs["shape"] = matrix.shape
    group["indptr"] = matrix.indptr
    for name, values in (("data", matrix.data), ("indices", matrix.indices)):
        packing = {"compression": "gzip", "compression_opts": 1, "shuffle": True} if len(values) else {}
        group.create_dataset(
            name, data=values, chunks=(min(_CHUNK, len(values)),) if packing else None, **packing
        )


def get_csr(group: h5py.Group, wanted: np.ndarray | None = None) -> sparse.csr_array:
    """The wanted rows, read a chunk at a time so that the others never fill memory."""
    stored_starts = group["indptr"][:]
    wanted = np.ones(len(stored_starts) - 1, bool) if wanted is None else wanted
    starts = np.cumsum([0, *np.diff(stored_starts)[wanted]]).astype(stored_starts.dtype)
    data, indices = (np.empty(starts[-1], group[name].dtype) for name in ("data", "indices"))
    filled = 0
    for start in range(0, stored_starts[-1], _CHUNK):
        stop = min(start + _CHUNK, stored_starts[-1])
        kept = np.repeat(wanted, np.diff(np.clip(stored_starts, start, stop)))
        if size := int(kept.sum()):
            data[filled : filled + size] = group["data"][start:stop][kept]
            indices[filled : filled + size] = group["indices"][start:stop][kept]
            filled += size
    return sparse.csr_array((data, indices, starts), shape=(len(starts) - 1, int(group.attrs["shape"][1])))
