"""Small matrix products that a kernel can call while its rows are in cache. Sums run in one fixed order."""

import numpy as np

from evoweight.support.compiled import inlined, kernel
from evoweight.support.lanes import (
    HAS_PAIR_PRODUCTS,
    WIDE,
    add_pair_products,
    load_wide,
    spread_wide,
    spread_wide_from,
    store,
)

ROWS_A_STEP = 6
"""`left` and `out` have a multiple of this many rows. `right` and `out` have a multiple of `WIDE` columns."""
ROUNDED_LENGTH = 32_000
"""A stretch of a row is scaled to this length. Two then have a product of five digits in an int32."""
_GRAM_ROWS_A_STEP, _GRAM_STRETCH = 4, 512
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


@kernel("void(i4[:, ::1], i4[:, :, ::1], i4[::1], i4[:, ::1])")
def multiply_pairs(left: np.ndarray, right: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """Multiply exactly, and at twice the pace.

    Each int32 holds two int16, and each column starts from its offset.
    """
    pitch, (panels, depth, _) = left.shape[1], right.shape
    for panel in range(panels):
        for row in range(0, len(out), ROWS_A_STEP):
            a = b = c = d = e = f = load_wide(offsets, panel * WIDE)
            for k in range(depth):
                column, at = load_wide(right, (panel * depth + k) * WIDE), row * pitch + k
                a = add_pair_products(a, column, spread_wide_from(left, at))
                b = add_pair_products(b, column, spread_wide_from(left, at + pitch))
                c = add_pair_products(c, column, spread_wide_from(left, at + 2 * pitch))
                d = add_pair_products(d, column, spread_wide_from(left, at + 3 * pitch))
                e = add_pair_products(e, column, spread_wide_from(left, at + 4 * pitch))
                f = add_pair_products(f, column, spread_wide_from(left, at + 5 * pitch))
            _store_six(out, row * out.shape[1] + panel * WIDE, (a, b, c, d, e, f))


@kernel("void(i4[:, :, ::1], i8, f4[::1], i8, f4[:, ::1])")
def add_gram(pairs: np.ndarray, depth: int, scales: np.ndarray, rows: int, products: np.ndarray) -> None:
    """Add the products of a stretch of rows to the lower triangle, and a little beyond.

    `pairs` is (panels, pairs, WIDE): each row is a lane of a panel, in units of its scale.
    """
    tile, pitch = np.empty((_GRAM_ROWS_A_STEP, WIDE), np.int32), pairs.shape[1] * WIDE
    for panel in range(len(pairs)):
        left = np.uint64(panel * WIDE)
        for row in range(panel * WIDE, rows, _GRAM_ROWS_A_STEP):
            a = b = c = d = spread_wide(np.int32(0))
            for k in range(0, depth * WIDE, WIDE):
                column, at = load_wide(pairs, panel * pitch + k), row // WIDE * pitch + row % WIDE + k
                a = add_pair_products(a, column, spread_wide_from(pairs, at))
                b = add_pair_products(b, column, spread_wide_from(pairs, at + 1))
                c = add_pair_products(c, column, spread_wide_from(pairs, at + 2))
                d = add_pair_products(d, column, spread_wide_from(pairs, at + 3))
            for step, sums in enumerate((a, b, c, d)):
                store(tile, step * WIDE, sums)
            for step in range(_GRAM_ROWS_A_STEP):
                for lane in range(np.uint64(WIDE)):
                    scale = scales[row + step] * scales[left + lane]
                    products[row + step, left + lane] += np.float32(tile[step, lane]) * scale


def rough_gram(rows: np.ndarray) -> np.ndarray:
    """`rows @ rows.T` of float32, to about five digits of the rows' lengths, in half the time."""
    if not HAS_PAIR_PRODUCTS or rows.shape[1] < 4 * _GRAM_STRETCH:
        return rows @ rows.T
    pairs = aligned_zeros((-(-len(rows) // WIDE), _GRAM_STRETCH // 2, WIDE), np.int32)
    return _rough_gram(np.require(rows, requirements=["C", "W"]), pairs)


@kernel("f4[:, ::1](f4[:, ::1], i4[:, :, ::1])")
def _rough_gram(rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    (count, width), padded = rows.shape, len(pairs) * WIDE
    products, scales = np.zeros((padded, padded), np.float32), np.zeros(padded, np.float32)
    halves = np.zeros(_GRAM_STRETCH, np.int16)
    both = halves.view(np.int32)
    for start in range(0, width, _GRAM_STRETCH):
        first, length = np.uint64(start), np.uint64(min(_GRAM_STRETCH, width - start))
        halves[:] = 0
        for row in range(count):
            square = np.float32(0)
            for k in range(length):
                square += rows[row, first + k] * rows[row, first + k]
            scales[row] = np.sqrt(square) / np.float32(ROUNDED_LENGTH) if square > 1e-30 else 0
            unit = np.float32(1) / scales[row] if scales[row] else np.float32(0)
            for k in range(length):
                halves[k] = np.int32(np.rint(rows[row, first + k] * unit))
            for k in range(len(both)):
                pairs[row // WIDE, k, row % WIDE] = both[k]
        add_gram(pairs, (np.int64(length) + 1) // 2, scales, count, products)
    gram = np.empty((count, count), np.float32)
    for i in range(count):
        for j in range(i + 1):
            gram[i, j] = gram[j, i] = products[i, j]
    return gram


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The product of float32 rows and panels, with the panels' spare columns.

    No row's rounding depends on another.
    """
    count, whole = len(left), len(left) - len(left) % ROWS_A_STEP
    out = np.empty((whole + ROWS_A_STEP, len(right) * WIDE), np.float32)
    rest = np.zeros((ROWS_A_STEP, left.shape[1]), np.float32)
    rest[: count - whole] = left[whole:]
    multiply(np.require(left, requirements=["C", "W"]), right, out[:whole])
    multiply(rest, right, out[whole:])
    return out[:count]
