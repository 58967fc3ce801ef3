"""What a stored file says of the job that made it."""

import json
from pathlib import Path
from typing import Any

import h5py
import xxhash

FREED = ".freed.json"
"""Added to the name of a deleted intermediate, for the small file that keeps its provenance."""


def has_provenance(path: Path) -> bool:
    return path.suffix in (".h5", ".json")


def read_provenance(path: Path) -> dict[str, Any]:
    if path.suffix == ".json":
        return json.loads(path.read_bytes())["provenance"]
    with h5py.File(path, "r", locking=False) as file:
        return json.loads(file.attrs["provenance"])


def content_digest(*paths: Path) -> str:
    digest = xxhash.xxh3_128()
    for path in paths:
        with path.open("rb") as file:
            while chunk := file.read(1 << 22):
                digest.update(chunk)
    return digest.hexdigest()
