"""One row of columns a sample: a table, whole-sample features, or reduced words."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.storage import Format, Provenance, get_texts, put_texts

_COLUMNS = Format("evoweight-columns", 1)


def write_columns(
    path: Path,
    provenance: Provenance,
    samples: Iterable[str],
    cells: np.ndarray,
    form: Mapping[str, Any] | None = None,
) -> None:
    is_text = np.array([isinstance(cell, str) for cell in cells[0]])
    with _COLUMNS.create_hdf5(path, provenance) as file:
        put_texts(file, "samples", samples)
        file["is_text"], file["numbers"], file["form"] = (
            is_text,
            cells[:, ~is_text].astype(float),
            json.dumps(form),
        )
        put_texts(file, "texts", cells[:, is_text].ravel())


def read_columns(paths: Iterable[Path], samples: Sequence[str] | np.ndarray) -> np.ndarray:
    """The rows of these samples, from whichever of the files holds them."""
    rows: dict[str, np.ndarray] = {}
    for path in paths:
        with _COLUMNS.open_hdf5(path) as file:
            cells, is_text = file["numbers"][:], file["is_text"][:]
            if is_text.any():
                numbers, cells = cells, np.empty((len(cells), len(is_text)), object)
                cells[:, ~is_text] = numbers
                cells[:, is_text] = file["texts"].asstr()[:].reshape(len(cells), -1)
            rows.update(zip(get_texts(file, "samples"), cells, strict=True))
    return np.array([rows[name] for name in samples])


def read_form(path: Path) -> dict[str, Any] | None:
    """How a table's file was laid out."""
    with _COLUMNS.open_hdf5(path) as file:
        return json.loads(file["form"][()])
