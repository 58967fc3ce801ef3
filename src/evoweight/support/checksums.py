"""Tells damaged files from whole ones, before a parser sees them."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from evoweight.support.errors import DamagedError

HEADER_BYTES = 512
"""HDF5 leaves a file's user block to its writer, and every HDF5 tool passes over it."""

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_MARK = b"evoweight xxh3-128 "
_TRIAL_SECONDS, _TRIAL_BYTES_A_SECOND = 8, 5e6
_TRIAL = """
import os, sys, h5py
def read(name, stored):
    dict(stored.attrs)
    if isinstance(stored, h5py.Dataset):
        assert stored.nbytes < 2000 * os.path.getsize(sys.argv[1])
        stored[()]
with h5py.File(sys.argv[1], "r", locking=False) as file:
    read("", file)
    file.visititems(read)
"""

verified: set[str] = set()
"""The stamps of the HDF5 files that were found whole."""


def content_digest(*paths: Path) -> str:
    digest = xxhash.xxh3_128()
    for path in paths:
        with path.open("rb") as file:
            _feed(digest, file)
    return digest.hexdigest()


def stamp(*paths: Path) -> str:
    """It changes whenever a file does. The change time catches a file replaced by one with an older date."""
    facts = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for s in map(os.stat, paths)]
    return xxhash.xxh3_64_hexdigest(repr(facts).encode())


def seal_hdf5(path: Path) -> None:
    with path.open("r+b") as file:
        header = _header_for(file)
        file.seek(0)
        file.write(header)


def has_checksum(hdf5: Path) -> bool:
    with hdf5.open("rb") as file:
        return file.read(len(_HDF5_SIGNATURE)) != _HDF5_SIGNATURE


def verify_hdf5(path: Path) -> None:
    if (before := stamp(path)) in verified:
        return
    if has_checksum(path):
        with path.open("rb") as file:
            if not (header := file.read(HEADER_BYTES)).startswith(_MARK):
                raise DamagedError(path, "or it is not one that evoweight saved as HDF5")
            if header != _header_for(file):
                raise _mismatch(path)
    else:
        _try_reading(path)
    verified.add(before)


def json_checksum(document: Mapping[str, Any]) -> str:
    """A checksum of the values, so that other line ends or indents leave it the same."""
    return xxhash.xxh3_128_hexdigest(json.dumps(document).encode())


def verify_json(path: Path, document: Mapping[str, Any]) -> None:
    content = dict(document)
    if "checksum" in content and content.pop("checksum") != json_checksum(content):
        raise _mismatch(path)


def _mismatch(path: Path) -> DamagedError:
    return DamagedError(path, "its content does not match its checksum")


def _header_for(file: BinaryIO) -> bytes:
    file.seek(HEADER_BYTES)
    _feed(digest := xxhash.xxh3_128(), file)
    return (_MARK + f"{digest.hexdigest()}\n".encode()).ljust(HEADER_BYTES, b"\0")


def _feed(digest: xxhash.xxh3_128, file: BinaryIO) -> None:
    while chunk := file.read(1 << 20):
        digest.update(chunk)


def _try_reading(path: Path) -> None:
    """Files of 0.1.0 have no checksum. HDF5 may hang or crash on damage, so another process goes first."""
    seconds = _TRIAL_SECONDS + path.stat().st_size / _TRIAL_BYTES_A_SECOND
    try:
        subprocess.run(
            [sys.executable, "-Pc", _TRIAL, path], capture_output=True, timeout=seconds, check=True
        )
    except subprocess.SubprocessError:
        raise DamagedError(path, "HDF5 cannot read all of it") from None
