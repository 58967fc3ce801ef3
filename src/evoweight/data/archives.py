"""Unpacks zip and tar files: plain files only, inside the target folder, and within a size limit."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from evoweight.support.errors import InputError

MOST_BYTES = 50 << 30
MOST_FILES = 2_000_000


def unpack(archive: Path, folder: Path) -> None:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            files = ((info.name, info.size, info) for info in tar if info.isfile())
            _copy_out(archive, files, tar.extractfile, folder)
    else:
        with zipfile.ZipFile(archive) as packed:
            listed = ((info.filename, info.file_size, info) for info in packed.filelist if not info.is_dir())
            _copy_out(archive, listed, packed.open, folder)


def _copy_out(archive: Path, files: Iterable[tuple[str, int, Any]], opener: Callable, folder: Path) -> None:
    """`files` gives each member's name, size and entry. Nothing is written until all have been checked."""
    members, total = [], 0
    for name, size, entry in files:
        members.append((folder / name, entry))
        total += size
        if total > MOST_BYTES or len(members) > MOST_FILES:
            raise InputError(f"{archive}: unpacks to over {MOST_BYTES >> 30} GB or {MOST_FILES:,} files")
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise InputError(f"{archive}: its member '{name}' points outside the folder")
    for path, entry in members:
        path.parent.mkdir(parents=True, exist_ok=True)
        with opener(entry) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
