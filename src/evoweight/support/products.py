"""A small matrix product that a kernel can call while its rows are in cache. Sums run in one fixed order."""

import numpy as np

from evoweight.support.compiled import inlined, kernel
from evoweight.support.simd import (
    WIDE,
    load_wide,
    spread_wide,
    spread_wide_from,
    store,
)

ROWS_A_STEP = 6
"""`left` and `out` have a multiple of this many rows. `right` and `out` have a multiple of `WIDE` columns."""
_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """A vector that straddles two cache lines costs twice as much."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    flat = np.zeros(size + _CACHE_LINE, np.uint8)
    return flat[-flat.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


def as_panels(matrix: np.ndarray, filler: float = 0) -> np.ndarray:
    """The matrix as (panels, rows, WIDE), which is the form of `right`.

    Spare columns get `filler` in their first row.
    """
    rows, columns = matrix.shape
    padded = np.zeros((rows, columns + -columns % WIDE), matrix.dtype)
    padded[:1], padded[:, :columns] = filler, matrix
    panels = aligned_zeros((padded.shape[1] // WIDE, rows, WIDE), matrix.dtype.type)
    panels[:] = padded.reshape(rows, len(panels), WIDE).swapaxes(0, 1)
    return panels


@inlined
def _store_six(out: np.ndarray, at: int, sums: tuple) -> None:
    for row in range(ROWS_A_STEP):
        store(out, at + row * out.shape[1], sums[row])


@kernel("void(f4[:, ::1], f4[:, :, ::1], f4[:, ::1])")
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    pitch, (panels, depth, _) = left.shape[1], right.shape
    for panel in range(panels):
        for row in range(0, len(out), ROWS_A_STEP):
            a = b = c = d = e = f = spread_wide(np.float32(0))
            for k in range(depth):
                column, at = load_wide(right, (panel * depth + k) * WIDE), row * pitch + k
                a = a + column * spread_wide_from(left, at)
                b = b + column * spread_wide_from(left, at + pitch)
                c = c + column * spread_wide_from(left, at + 2 * pitch)
                d = d + column * spread_wide_from(left, at + 3 * pitch)
                e = e + column * spread_wide_from(left, at + 4 * pitch)
                f = f + column * spread_wide_from(left, at + 5 * pitch)
            _store_six(out, row * out.shape[1] + panel * WIDE, (a, b, c, d, e, f))
