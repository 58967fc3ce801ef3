"""A job's log starts with a checksum, which tells it from a user's file and shows an edit."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

MARK = b"evoweight log "
_UNFINISHED = MARK + b"(its job has not ended)".ljust(32)


@contextmanager
def log_file(path: Path) -> Iterator[logging.Handler]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # The job then says itself that the disk is full.
        path.write_bytes(_UNFINISHED + b"\n")
    handler = logging.FileHandler(path, encoding="utf-8", errors="replace")
    try:
        yield handler
    finally:
        with suppress(OSError):
            handler.close()
            with path.open("r+b") as file:
                header = _header_for(file.read().partition(b"\n")[2])
                file.seek(0)
                file.write(header)


def is_unedited(path: Path) -> bool:
    header, _, text = path.read_bytes().partition(b"\n")
    return header in (_UNFINISHED, _header_for(text))


def _header_for(text: bytes) -> bytes:
    return MARK + xxhash.xxh3_128_hexdigest(text).encode()
