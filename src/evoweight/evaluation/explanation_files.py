"""The files that say what a formula does on its own data set, and on others."""

from pathlib import Path
from typing import Any

from evoweight.storage import Format, Provenance, get_state, put_state

TRANSFER = Format("evoweight-transfer", 1)
_EXPLANATION = Format("evoweight-explanation", 1)


def write_explanation(path: Path, provenance: Provenance, **parts: Any) -> None:
    with _EXPLANATION.create_hdf5(path, provenance) as file:
        for name, state in parts.items():
            put_state(file, name, state)


def read_explanation(path: Path, part: str) -> list[dict[str, Any]]:
    """`curves` of weight against count, or influential `words` with their patches."""
    with _EXPLANATION.open_hdf5(path) as file:
        return get_state(file[part])
