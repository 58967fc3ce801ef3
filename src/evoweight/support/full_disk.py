"""What users are told when the disk is full."""

import errno
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LEAST_FREE_BYTES = 1 << 18


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def has_no_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _LEAST_FREE_BYTES


def full_disk_message(reason: str | None = "No space left on device") -> str:
    return f"the disk is full ({reason}). Free some space, and run the same command again."


@contextmanager
def exit_if_disk_is_full() -> Iterator[None]:
    """For code that Snakemake calls, which would show a traceback."""
    try:
        yield
    except OSError as error:
        if not is_full_disk(error):
            raise
        print(f"error: {full_disk_message(error.strerror)}", file=sys.stderr)
        sys.exit(1)
