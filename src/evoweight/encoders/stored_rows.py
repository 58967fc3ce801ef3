"""Dense rows that stay in their shards' files until they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

_ROWS_A_BLOCK = 1024


@dataclass(frozen=True)
class StoredRows:
    """HDF5 keeps such a matrix in one piece, so a row is read at its offset, in any thread."""

    files: Sequence[Path]
    places: np.ndarray
    """For each row, the number of its file and its offset there."""
    width: int
    dtype: np.dtype

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.places), self.width

    def __getitem__(self, rows: Any) -> np.ndarray:
        found = np.empty((len(wanted := self.places[rows]), self.width), self.dtype)
        for row, (number, offset) in zip(found, wanted.tolist(), strict=True):
            with self.files[number].open("rb", buffering=0) as file:
                file.seek(offset)
                if file.readinto(row.data) < row.nbytes:
                    raise OSError(f"{self.files[number]}: the file is cut short")
        return found

    def min(self) -> Any:
        starts = range(0, len(self.places), _ROWS_A_BLOCK)
        return min(self[start : start + _ROWS_A_BLOCK].min() for start in starts)
