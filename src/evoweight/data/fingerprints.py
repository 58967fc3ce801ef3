"""Makes sure that a job reads the very bytes that the plan saw."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from evoweight.data.folders import files_under
from evoweight.support.checksums import content_digest, stamp
from evoweight.support.errors import InputError


def stamp_of(path: Path) -> str:
    with suppress(OSError):
        return stamp(*_files(path))
    return ""


def fingerprint_of(path: Path) -> str:
    """The stamp of a file or folder, a colon, and its digest."""
    now = stamp_of(path)
    return f"{now}:{_digest(path, now)}"


@contextmanager
def unchanged(planned: Mapping[Path, str]) -> Iterator[None]:
    """A file may have been touched or copied since the plan. But while it is read, it must stay as it is."""
    stamps = {path: stamp_of(path) for path in planned}
    for path, fingerprint in planned.items():
        earlier, _, digest = fingerprint.partition(":")
        if stamps[path] != earlier and (not stamps[path] or _digest(path, stamps[path]) != digest):
            raise _changed(path)
    yield
    for path, before in stamps.items():
        if stamp_of(path) != before:
            raise _changed(path)


def _changed(path: Path) -> InputError:
    return InputError(f"{path}: it has changed since this run started. Start the run again.")


@lru_cache(16)
def _digest(path: Path, stamped: str) -> str:
    """Many samples may be parts of one file."""
    return content_digest(*_files(path))


def _files(path: Path) -> list[Path]:
    return sorted(files_under(path, [])) if path.is_dir() else [path]
