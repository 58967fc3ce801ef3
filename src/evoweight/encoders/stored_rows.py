"""Dense rows that stay in their shards' files until they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class StoredRows:
    """HDF5 keeps such a matrix in one piece, so a row is read at its offset, in any thread."""

    places: Sequence[tuple[Path, int]]
    width: int
    dtype: np.dtype

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.places), self.width

    def __getitem__(self, rows: Any) -> np.ndarray:
        wanted = range(len(self.places))[rows] if isinstance(rows, slice) else rows
        found = np.empty((len(wanted), self.width), self.dtype)
        for at, (path, offset) in enumerate(self.places[row] for row in wanted):
            with path.open("rb", buffering=0) as file:
                file.seek(offset)
                if file.readinto(found[at].data) < found[at].nbytes:
                    raise OSError(f"{path}: the file is cut short")
        return found
