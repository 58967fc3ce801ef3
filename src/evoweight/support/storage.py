"""Versioned HDF5 and JSON files with checksums, written whole or not at all."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import h5py
import numpy as np
import scipy  # Its `sparse` loads on first use, which spares a short job a quarter of its time.

from evoweight.support import checksums
from evoweight.support.errors import DamagedError, InputError

Provenance = Mapping[str, Any]
"""What a stored file says of the job that made it."""

SCRATCH_PREFIX = "." + "[0-9a-f]" * 32 + "."
"""A glob pattern for what stands before a file's name while it is written."""

before_replacing: list[Callable[[Path, Path], None]] = []
"""Each is told a file's path, and the finished scratch file that is about to take its place."""

_CHUNK, _LEAST_PICTURE = 1 << 18, 10_000


@contextmanager
def replacing(path: Path, is_durable: bool = True) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}.{path.name}")
    try:
        yield scratch
        # A full disk may show only now, and a crash must not leave the name without the bytes.
        if is_durable:
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
        for listener in before_replacing:
            listener(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


class _DeferringFile(io.FileIO):
    """HDF5 crashes after a failed write, as on a full disk. So it is told of none until it has closed."""

    failure: OSError | None = None

    def write(self, content: Any) -> int:
        rest = whole = memoryview(content).cast("B")
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return len(whole)

    def __exit__(self, *raised: Any) -> None:
        super().__exit__(*raised)
        if self.failure:
            raise self.failure


@dataclass(frozen=True)
class Format:
    """A kind of stored file. HDF5 locks are off: each file has one writer and appears by rename."""

    name: str
    version: int

    @contextmanager
    def create_hdf5(self, path: Path, provenance: Provenance) -> Iterator[h5py.File]:
        with replacing(path) as scratch:
            with (
                _DeferringFile(scratch, "w+") as stream,
                h5py.File(stream, "w", userblock_size=checksums.HEADER_BYTES) as file,
            ):
                file.attrs.update(format=self.name, version=self.version)
                put_provenance(file, provenance)
                yield file
            checksums.seal_hdf5(scratch)

    @contextmanager
    def open_hdf5(self, path: Path, *alternatives: "Format") -> Iterator[h5py.File]:
        with _opened_hdf5(path) as file:
            named = next((other for other in alternatives if other.name == file.attrs.get("format")), self)
            named.check(path, file.attrs)
            yield file

    def write_states(self, path: Path, provenance: Provenance, **states: Any) -> None:
        with self.create_hdf5(path, provenance) as file:
            for name, state in states.items():
                put_state(file, name, state)

    def read_state(self, path: Path, name: str) -> Any:
        with self.open_hdf5(path) as file:
            return get_state(file[name])

    def read_states(self, path: Path, names: Iterable[str]) -> dict[str, Any]:
        """Those of them that the file has."""
        with self.open_hdf5(path) as file:
            return {name: get_state(file[name]) for name in names if name in file}

    def write_json(self, path: Path, provenance: Provenance, content: Mapping[str, Any]) -> None:
        document = {"format": self.name, "version": self.version, **content, "provenance": provenance}
        document = {"checksum": checksums.json_checksum(document)} | document
        write_text(path, json.dumps(document, indent=1, allow_nan=False) + "\n")

    def read_json(self, path: Path) -> dict[str, Any]:
        self.check(path, document := _loaded_json(path))
        return document

    def check(self, path: Path, header: Mapping[str, Any]) -> None:
        if header.get("format") != self.name:
            raise InputError(f"{path}: not an {self.name} file")
        if not isinstance(header.get("version"), int | np.integer):
            raise DamagedError(path, "it has no version")
        if header["version"] > self.version:
            raise InputError(
                f"{path}: format version {header['version']} is newer than this evoweight reads "
                f"({self.version}). Upgrade evoweight."
            )


def put_provenance(file: h5py.File, provenance: Provenance) -> None:
    file.attrs["provenance"] = json.dumps(provenance)


def read_provenance(path: Path) -> dict[str, Any]:
    if path.suffix == ".json":
        return _loaded_json(path)["provenance"]
    with _opened_hdf5(path) as file:
        return json.loads(file.attrs["provenance"])


def _opened_hdf5(path: Path) -> h5py.File:
    try:
        checksums.verify_hdf5(path)
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        raise InputError(f"{path}: cannot be read as HDF5 ({error.strerror or error})") from None


def _loaded_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    except (ValueError, RecursionError) as error:
        raise DamagedError(path, f"it is not JSON: {error}") from None
    if not isinstance(document, dict):
        raise DamagedError(path, "it holds no keys")
    checksums.verify_json(path, document)
    return document


def put_state(group: h5py.Group, name: str, state: Any) -> None:
    """Nested dicts and lists of numeric arrays. Other values go in as JSON."""
    if isinstance(state, dict | list):
        inner = group.create_group(name, track_order=True)
        inner.attrs["is_list"] = isinstance(state, list)
        for key, value in enumerate(state) if isinstance(state, list) else state.items():
            put_state(inner, str(key), value)
    elif isinstance(state, np.ndarray) and state.dtype == np.uint8 and state.size > _LEAST_PICTURE:
        group.create_dataset(name, data=state, chunks=state.shape, compression="gzip", compression_opts=1)
    else:
        group[name] = state if isinstance(state, np.ndarray | np.generic) else json.dumps(state)


def get_state(stored: h5py.Group | h5py.Dataset) -> Any:
    """The inverse of `put_state`, except that a tuple comes back as a list."""
    if isinstance(stored, h5py.Group):
        parts = {name: get_state(inner) for name, inner in stored.items()}
        return list(parts.values()) if stored.attrs["is_list"] else parts
    return json.loads(stored[()]) if stored.dtype == object else stored[()]


def put_texts(group: h5py.Group, name: str, texts: Iterable[str]) -> None:
    group.create_dataset(name, data=np.array([str(text) for text in texts], dtype=h5py.string_dtype()))


def get_texts(group: h5py.Group, name: str) -> np.ndarray:
    return np.array(group[name].asstr()[:].tolist(), dtype=str)


def put_csr(group: h5py.Group, matrix: "scipy.sparse.csr_array") -> None:
    group.attrs["shape"] = matrix.shape
    group["indptr"] = matrix.indptr
    for name, values in (("data", matrix.data), ("indices", matrix.indices)):
        packing = {"compression": "gzip", "compression_opts": 1, "shuffle": True} if len(values) else {}
        group.create_dataset(
            name, data=values, chunks=(min(_CHUNK, len(values)),) if packing else None, **packing
        )


def get_csr(group: h5py.Group, wanted: np.ndarray | None = None) -> "scipy.sparse.csr_array":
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
    shape = len(starts) - 1, int(group.attrs["shape"][1])
    return scipy.sparse.csr_array((data, indices, starts), shape=shape)
