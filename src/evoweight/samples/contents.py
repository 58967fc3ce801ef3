"""Digests of files' contents, remembered so that unchanged files are not read again."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import xxhash

from evoweight.errors import InputError, stop_if_any
from evoweight.storage import Format

_MEMO = Format("evoweight-digests", 1)


def content_digests(paths: Sequence[Path], memo_path: Path) -> list[str]:
    remembered: dict[str, str] = {}
    with contextlib.suppress(InputError):
        remembered = _MEMO.read_json(memo_path)["digests"]
    digests, current, problems = [], {}, []
    for path in paths:
        try:
            stat = path.stat()
            # The change time catches a file replaced by one with an older date.
            key = f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"
            current[key] = remembered.get(key) or xxhash.xxh3_128_hexdigest(path.read_bytes())
            digests.append(current[key])
        except OSError as error:
            problems.append(f"{path}: cannot be read ({error.strerror})")
    stop_if_any(problems)
    if current != remembered:
        _MEMO.write_json(memo_path, {}, {"digests": current})
    return digests
