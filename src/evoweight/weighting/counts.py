"""Count matrices, dense or sparse, read a few rows at a time."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from evoweight.data.layout import Layout
from evoweight.support.errors import InputError

Counts = Any
"""A NumPy array or a SciPy CSR matrix, one row a sample."""

_ENTRIES_PER_BLOCK = 1 << 16
LARGE_BLOCK = 1 << 22
"""Entries of a block that goes into a matrix product."""


@cache
def _every_float16() -> np.ndarray:
    """As float32, by its bits. Looking a value up is several times quicker than NumPy's conversion."""
    with np.errstate(invalid="ignore"):
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


def dense(counts: Counts, dtype: type = np.float64) -> np.ndarray:
    if counts.dtype == np.float16:
        counts = _every_float16().take(np.asarray(counts).view(np.uint16), mode="wrap")
    return np.asarray(counts if isinstance(counts, np.ndarray) else counts.toarray(), dtype)


def row_slices(shape: tuple[int, int], entries: int = _ENTRIES_PER_BLOCK) -> Iterator[slice]:
    """Stretches of rows. By default they are small enough that a formula's temporaries stay in cache."""
    step = max(1, entries // max(1, shape[1]))
    return (slice(start, min(start + step, shape[0])) for start in range(0, shape[0], step))


def refuse_negative(counts: Counts) -> None:
    if counts.min() < 0:
        row, column = np.unravel_index(counts.argmin(), counts.shape)
        raise InputError(
            f"Negative values in data are not counts: row {row}, column {column} holds {counts[row, column]}"
        )


def term_counts(values: Counts, layout: Layout, rows: np.ndarray) -> Counts:
    """The hard counts of these rows, without the residuals that may follow them."""
    if not layout.components:
        return values[rows]
    return np.vstack(
        [dense(values[rows[at]][:, : layout.terms]) for at in row_slices((len(rows), layout.width))]
    )
