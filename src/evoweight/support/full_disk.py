"""What users are told when the disk is full."""

import errno
import shutil
from pathlib import Path

_LEAST_FREE_BYTES = 1 << 18


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def has_no_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _LEAST_FREE_BYTES


def full_disk_message(reason: str | None = "No space left on device") -> str:
    return f"the disk is full ({reason}). Free some space, and run the same command again."
