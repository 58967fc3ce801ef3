"""The files of one shard of samples: the descriptors that are kept of them, and their rows.

A file holds one channel, whose name is empty, or several with names. Each sample has a key that stands for
all that its entry was made from, so that a later job can take the entry over.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from evoweight.data.layout import Layout
from evoweight.descriptors.descriptor import Described
from evoweight.encoders.features import channel_in, get_columns, put_columns
from evoweight.support.formats import DESCRIPTORS, SHARD
from evoweight.support.storage import Provenance, get_csr, get_texts, put_csr, put_provenance, put_texts

Keys = Mapping[str, str]
"""By the samples' names, in the order of the rows."""


def write_descriptors(
    path: Path, provenance: Callable[[], Provenance], keys: Keys, kept: Iterable[Mapping[str, Described]]
) -> None:
    """One sample's descriptors are held at a time. The provenance comes last, when it has their warnings."""
    with DESCRIPTORS.create_hdf5(path, {}) as file:
        wholes, group_of = defaultdict(list), cache(lambda name: _new_channel(file, name))
        for row, channels in enumerate(kept):
            stored: dict[int, h5py.Dataset] = {}
            for name, (vectors, positions, whole) in channels.items():
                if vectors.size:
                    group = group_of(name)
                    # An array that channels share is written once, and then linked.
                    for key, array in (f"vectors/{row}", vectors), (f"positions/{row}", positions):
                        group[key] = stored.get(id(array), array)
                        stored[id(array)] = group[key]
                wholes[name].append(np.empty(0) if whole is None else whole)
        for name, rows in wholes.items():
            put_columns(group_of(name), keys, rows)
        put_texts(file, "keys", keys.values())
        put_provenance(file, provenance())


def read_descriptors(
    paths: Iterable[Path], wanted: Collection[str], channel: str = ""
) -> Iterator[Described]:
    for path in paths:
        with DESCRIPTORS.open_hdf5(path) as file:
            group = channel_in(file, channel)
            yield from (
                _local(group, row) for row, name in enumerate(get_texts(group, "samples")) if name in wanted
            )


def _local(group: h5py.Group, row: int) -> Described:
    vectors = group.get(f"vectors/{row}")
    return Described() if vectors is None else Described(vectors[:], group[f"positions/{row}"][:])


def write_shard(
    path: Path,
    provenance: Provenance,
    keys: Keys,
    layouts: Mapping[str, Layout],
    folds: Sequence[str],
    rows: Iterable[Mapping[str, Sequence[Any]]],
) -> None:
    """Each sample has a row for every channel and fold. Dense ones go to the disk as they come."""
    with SHARD.create_hdf5(path, provenance) as file:
        put_texts(file, "keys", keys.values())
        stored: dict[tuple[str, int], Any] = {}
        for name, layout in layouts.items():
            put_texts(group := _new_channel(file, name), "samples", keys)
            group.attrs["layout"], shape = json.dumps(vars(layout)), (len(keys), layout.width)
            for at, fold in enumerate(folds):
                stored[name, at] = (
                    group.create_dataset(f"folds/{fold}", shape, "f2") if layout.components else {}
                )
        for row, channels in enumerate(rows):
            for (name, at), matrix in stored.items():
                matrix[row] = channels[name][at]
        for (name, at), matrix in stored.items():
            if isinstance(matrix, dict):
                group = channel_in(file, name).create_group(f"folds/{folds[at]}")
                put_csr(group, sparse.vstack(list(matrix.values()), format="csr"))


def _new_channel(file: h5py.File, name: str) -> h5py.Group:
    return file.create_group(f"channels/{name}") if name else file


class Earlier:
    """The file that a job had written before. It lacks every key if there is none, or if that job warned."""

    def __init__(self, file: h5py.File | None) -> None:
        is_clean = file and not json.loads(file.attrs["provenance"])["own_warnings"]
        self._rows = {key: row for row, key in enumerate(get_texts(file, "keys"))} if is_clean else {}
        self._group = cache(lambda name: channel_in(file, name))
        self._wholes = cache(lambda name: [whole for _, whole in get_columns(self._group(name))])
        self._matrix = cache(lambda name, fold: _matrix(self._group(name)[f"folds/{fold}"]))

    @classmethod
    @contextmanager
    def at(cls, path: Path | None) -> Iterator["Earlier"]:
        if not path:
            yield cls(None)
            return
        with DESCRIPTORS.open_hdf5(path, SHARD) as file:
            yield cls(file)

    def __contains__(self, key: str) -> bool:
        return key in self._rows

    def described(self, key: str, channel: str) -> Described:
        row = self._rows[key]
        return _local(self._group(channel), row)._replace(whole=self._wholes(channel)[row])

    def row(self, key: str, channel: str, fold: str) -> Any:
        matrix, row = self._matrix(channel, fold), self._rows[key]
        return matrix[[row]] if sparse.issparse(matrix) else matrix[row]


def _matrix(stored: h5py.Group | h5py.Dataset) -> Any:
    return get_csr(stored) if isinstance(stored, h5py.Group) else stored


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
