"""Unpacks zip and tar files: plain files only, inside the target folder, and within a size limit."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from evoweight.support.errors import InputError

MOST_BYTES = 50 << 30
MOST_FILES = 2_000_000

_Member = tuple[str, int, Callable[[], Any]]


def unpack(archive: Path, folder: Path) -> None:
    with ExitStack() as stack:
        members = _members(archive, stack)
        for name, *_ in members:
            if name.startswith("/") or ".." in PurePosixPath(name).parts:
                raise InputError(f"{archive}: its member '{name}' points outside the folder")
        for name, _, opener in members:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with opener() as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)


def _members(archive: Path, stack: ExitStack) -> list[_Member]:
    if tarfile.is_tarfile(archive):
        tar = stack.enter_context(tarfile.open(archive))  # noqa: SIM115  The stack closes it.
        listed = ((info.name, info.size, partial(tar.extractfile, info)) for info in tar if info.isfile())
        return _within_limits(archive, listed)
    packed = stack.enter_context(zipfile.ZipFile(archive))
    files = (info for info in packed.infolist() if not info.is_dir())
    return _within_limits(
        archive, ((info.filename, info.file_size, partial(packed.open, info)) for info in files)
    )


def _within_limits(archive: Path, listed: Any) -> list[_Member]:
    members, total = [], 0
    for member in listed:
        members.append(member)
        total += member[1]
        if total > MOST_BYTES or len(members) > MOST_FILES:
            raise InputError(f"{archive}: unpacks to over {MOST_BYTES >> 30} GB or {MOST_FILES:,} files")
    return members
