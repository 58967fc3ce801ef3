"""A search's checkpoint: every fitness that it has computed.

A search is deterministic, so after a kill it starts again, finds its answers here, and soon stands where it
stood. Each line has a checksum that covers the job, so lines that are cut short or stale are passed over.
"""

import json
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any

import xxhash

_HEADER = b'{"format": "evoweight-checkpoint", "version": 1}'


class Journal:
    """Without a path, it keeps nothing."""

    def __init__(self, path: Path | None = None, job: str = "") -> None:
        self._path, self._job, self._lock = path, job.encode(), Lock()
        self.known: dict[str, Any] = {}
        self.recalled: set[str] = set()
        """The keys of the answers that were not computed again."""
        if path:
            header, *lines = path.read_bytes().split(b"\n") if path.is_file() else [b""]
            entries = (line.partition(b" ")[::2] for line in lines if header == _HEADER)
            self.known = dict(json.loads(entry) for check, entry in entries if check == self._checksum(entry))
            if not self.known:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(_HEADER)

    def recall(self, question: object, compute: Callable[[], Any]) -> Any:
        """`compute` gives plain data for JSON. Safe to call from many threads."""
        if self._path is None:
            return compute()
        key = xxhash.xxh3_128_hexdigest(repr(question).encode())
        if key in self.known:
            self.recalled.add(key)
            return self.known[key]
        answer = self.known[key] = compute()
        entry = json.dumps([key, answer]).encode()
        with self._lock, self._path.open("ab", buffering=0) as file:
            file.write(b"\n" + self._checksum(entry) + b" " + entry)
        return answer

    def _checksum(self, entry: bytes) -> bytes:
        return xxhash.xxh3_64_hexdigest(self._job + entry).encode()
