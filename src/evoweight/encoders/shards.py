"""The files of one shard of samples: the descriptors that are kept of them, and their rows."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.data.layout import Layout
from evoweight.descriptors.descriptor import Described
from evoweight.encoders.features import put_columns
from evoweight.support.formats import DESCRIPTORS, SHARD
from evoweight.support.storage import Provenance, get_csr, get_texts, put_csr, put_provenance, put_texts


def write_descriptors(
    path: Path, provenance: Callable[[], Provenance], samples: Sequence[str], kept: Iterable[Described]
) -> None:
    """One sample's descriptors are held at a time. The provenance comes last, when it has their warnings."""
    with DESCRIPTORS.create_hdf5(path, {}) as file:
        wholes = []
        for row, (vectors, positions, whole) in enumerate(kept):
            file[f"vectors/{row}"], file[f"positions/{row}"] = vectors, positions
            wholes.append(np.empty(0) if whole is None else whole)
        put_columns(file, samples, wholes)
        put_provenance(file, provenance())


def read_descriptors(paths: Iterable[Path], wanted: Collection[str]) -> Iterator[Described]:
    for path in paths:
        with DESCRIPTORS.open_hdf5(path) as file:
            for row, name in enumerate(get_texts(file, "samples")):
                if name in wanted:
                    yield Described(file[f"vectors/{row}"][:], file[f"positions/{row}"][:])


def write_shard(
    path: Path, provenance: Provenance, samples: Sequence[str], layout: Layout, folds: Mapping[str, Any]
) -> None:
    with SHARD.create_hdf5(path, provenance) as file:
        put_texts(file, "samples", samples)
        file.attrs["layout"] = json.dumps(vars(layout))
        for fold, rows in folds.items():
            if sparse.issparse(rows):
                put_csr(file.create_group(f"folds/{fold}"), rows)
            else:
                file[f"folds/{fold}"] = rows


def join_shards(paths: Sequence[Path], fold: str, samples: Sequence[str], terms: int) -> sparse.csr_array:
    """One fold's counts in the order of `samples`, built in place so that they are held only once."""
    row_of = {name: row for row, name in enumerate(samples)}
    lengths, rows_of_shards = np.zeros(len(samples), np.int64), []
    for path in paths:
        with SHARD.open_hdf5(path) as file:
            rows_of_shards.append([row_of[name] for name in get_texts(file, "samples")])
            lengths[rows_of_shards[-1]] = np.diff(file[f"folds/{fold}/indptr"][:])
            dtype = file[f"folds/{fold}/data"].dtype
    starts = np.cumsum([0, *lengths]).astype(sparse.get_index_dtype(maxval=lengths.sum()))
    data, indices = np.empty(starts[-1], dtype), np.empty(starts[-1], starts.dtype)
    for path, rows in zip(paths, rows_of_shards, strict=True):
        with SHARD.open_hdf5(path) as file:
            shard = get_csr(file[f"folds/{fold}"])
        for at, row in enumerate(rows):
            source, target = slice(*shard.indptr[at : at + 2]), slice(*starts[row : row + 2])
            data[target], indices[target] = shard.data[source], shard.indices[source]
    return sparse.csr_array((data, indices, starts), shape=(len(samples), terms))
