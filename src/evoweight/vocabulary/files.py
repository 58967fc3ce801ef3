"""The intermediate files between descriptors and counts: vocabularies and shards of counts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from evoweight.storage import Format, Provenance, get_texts, put_texts
from evoweight.vocabulary.counts_file import get_csr, get_layout, put_csr, put_layout
from evoweight.vocabulary.layout import Layout

_VOCABULARY = Format("evoweight-vocabulary", 1)
_SHARD = Format("evoweight-counts-shard", 1)


def write_vocabulary(path: Path, provenance: Provenance, centres: np.ndarray, layout: Layout) -> None:
    with _VOCABULARY.create_hdf5(path, provenance) as file:
        file["centres"] = centres
        put_layout(file, layout)


def read_vocabulary(path: Path) -> tuple[np.ndarray, Layout]:
    with _VOCABULARY.open_hdf5(path) as file:
        return file["centres"][:], get_layout(file)


def write_shard(
    path: Path, provenance: Provenance, samples: Sequence[str], folds: Mapping[str, sparse.csr_array]
) -> None:
    with _SHARD.create_hdf5(path, provenance) as file:
        put_texts(file, "samples", samples)
        for fold, counts in folds.items():
            put_csr(file.create_group(f"folds/{fold}"), counts)


def join_shards(paths: Sequence[Path], fold: str, samples: Sequence[str], terms: int) -> sparse.csr_array:
    """One fold's counts in the order of `samples`, built in place so that they are held only once."""
    row_of = {name: row for row, name in enumerate(samples)}
    lengths, rows_of_shards = np.zeros(len(samples), np.int64), []
    for path in paths:
        with _SHARD.open_hdf5(path) as file:
            rows_of_shards.append([row_of[name] for name in get_texts(file, "samples")])
            lengths[rows_of_shards[-1]] = np.diff(file[f"folds/{fold}/indptr"][:])
    starts = np.cumsum([0, *lengths]).astype(sparse.get_index_dtype(maxval=lengths.sum()))
    data, indices = np.empty(starts[-1], np.int32), np.empty(starts[-1], starts.dtype)
    for path, rows in zip(paths, rows_of_shards, strict=True):
        with _SHARD.open_hdf5(path) as file:
            shard = get_csr(file[f"folds/{fold}"])
        for at, row in enumerate(rows):
            source, target = slice(*shard.indptr[at : at + 2]), slice(*starts[row : row + 2])
            data[target], indices[target] = shard.data[source], shard.indices[source]
    return sparse.csr_array((data, indices, starts), shape=(len(samples), terms))
