"""The Gram matrix of rows of unit length, straight from a formula's value for each pair of term and count.

A stretch of terms is normalised, centred and multiplied while it is in cache.
"""

import threading

import numpy as np

from evoweight.methods.solvers.gram import Gram
from evoweight.support.compiled import kernel
from evoweight.support.products import aligned_zeros
from evoweight.support.simd import WIDE, add_pair_products, load_wide, spread_wide, spread_wide_from, store

MOST_ROWS = 2000
_STRETCH, _ROWS_A_STEP = 256, 4
# A stretch of a row is scaled to this length. Two then have a product of five digits in an int32.
_ROUNDED_LENGTH = 32_000
_f32 = np.float32


class PairGram:
    def __init__(self, codes: np.ndarray) -> None:
        """`codes` is (rows, terms): the place of each entry among the values."""
        self._rows, terms = codes.shape
        self._starts = codes.min(axis=0)
        self._offsets = np.zeros((terms, self._rows + -self._rows % WIDE), np.uint16)
        self._offsets[:, : self._rows] = (codes - self._starts).T
        self._per_thread = threading.local()

    def __call__(self, values: np.ndarray) -> Gram:
        buffers, (terms, padded) = self._per_thread, self._offsets.shape
        if not hasattr(buffers, "columns"):
            buffers.columns = aligned_zeros((terms + terms % 2, padded))
            buffers.pairs = aligned_zeros((padded // WIDE, _STRETCH // 2, WIDE), np.int32)
        squares = _gather(values, self._starts, self._offsets, buffers.columns)[: self._rows]
        factors = np.zeros(padded, np.float32)
        factors[: self._rows] = 1 / np.sqrt(np.where(squares > 1e-60, squares, np.inf))
        return Gram(*_gram(buffers.columns, factors, self._rows, buffers.pairs))


@kernel("f8[::1](f4[::1], u4[::1], u2[:, ::1], f4[:, ::1])")
def _gather(values: np.ndarray, starts: np.ndarray, offsets: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Fill in each term's values, and return each row's square length."""
    squares, pitch = np.zeros(offsets.shape[1]), offsets.shape[1]
    for term in range(len(offsets)):
        for row in range(pitch):
            columns[term, row] = values[np.uint32(starts[term] + offsets[term, row])]
        for row in range(pitch):
            squares[row] += np.float64(columns[term, row]) ** 2
    return squares


@kernel("void(i4[:, :, ::1], i8, f4[::1], i8, f4[:, ::1])")
def _add_gram(pairs: np.ndarray, depth: int, scales: np.ndarray, rows: int, products: np.ndarray) -> None:
    """Add the products of a stretch of rows to the lower triangle, and a little beyond.

    `pairs` is (panels, pairs, WIDE): each row is a column of a panel, in units of its scale.
    """
    tile, pitch = np.empty((_ROWS_A_STEP, WIDE), np.int32), pairs.shape[1] * WIDE
    for panel in range(len(pairs)):
        left = np.uint64(panel * WIDE)
        for row in range(panel * WIDE, rows, _ROWS_A_STEP):
            a = b = c = d = spread_wide(np.int32(0))
            for k in range(0, depth * WIDE, WIDE):
                column, at = load_wide(pairs, panel * pitch + k), row // WIDE * pitch + row % WIDE + k
                a = add_pair_products(a, column, spread_wide_from(pairs, at))
                b = add_pair_products(b, column, spread_wide_from(pairs, at + 1))
                c = add_pair_products(c, column, spread_wide_from(pairs, at + 2))
                d = add_pair_products(d, column, spread_wide_from(pairs, at + 3))
            for step, sums in enumerate((a, b, c, d)):
                store(tile, step * WIDE, sums)
            for step in range(_ROWS_A_STEP):
                for place in range(np.uint64(WIDE)):
                    scale = scales[row + step] * scales[left + place]
                    products[row + step, left + place] += np.float32(tile[step, place]) * scale


@kernel("Tuple((f8[::1], f4[:, ::1]))(f4[:, ::1], f4[::1], i8, i4[:, :, ::1])")
def _gram(columns: np.ndarray, factors: np.ndarray, rows: int, pairs: np.ndarray) -> tuple:
    """As `Gram.consuming`, of the rows that `columns` times `factors` are. Spare rows have the factor 0."""
    padded, mean_square = len(factors), 1.0
    products, along = np.zeros((padded, padded), np.float32), np.zeros(padded)
    squares, dots, scales, units = [np.zeros(padded, np.float32) for _ in range(4)]
    is_real = (np.arange(padded) < rows).astype(np.float32)
    for start in range(0, len(columns), _STRETCH):
        some = columns[start : start + _STRETCH]
        squares[:], dots[:] = 0, 0
        for term in range(len(some)):
            total = _f32(0)
            for row in range(padded):
                total += some[term, row] * factors[row]
            mean = total / _f32(rows)
            mean_square += np.float64(mean) ** 2
            for row in range(padded):
                centred = some[term, row] * factors[row] - mean * is_real[row]
                # Smaller ones change no sum, and their products would be slow subnormal numbers.
                some[term, row] = centred = centred if abs(centred) > _f32(1e-12) else _f32(0)
                squares[row] += centred * centred
                dots[row] += centred * (mean if abs(mean) > _f32(1e-12) else _f32(0))
        for row in range(padded):
            along[row] += dots[row]
            scales[row] = np.sqrt(squares[row]) / _f32(_ROUNDED_LENGTH)
            units[row] = _f32(1) / scales[row] if squares[row] else _f32(0)
        for k in range(len(some) // 2):
            for panel in range(len(pairs)):
                for place in range(np.uint64(WIDE)):
                    at = np.uint64(panel * WIDE) + place
                    low = np.int32(np.rint(some[2 * k, at] * units[at]))
                    high = np.int32(np.rint(some[2 * k + 1, at] * units[at]))
                    pairs[panel, k, place] = np.int32(low & 0xFFFF) | np.int32(high << 16)
        _add_gram(pairs, len(some) // 2, scales, rows, products)
    along, rest = along[:rows] / np.sqrt(mean_square), np.empty((rows, rows), np.float32)
    for i in range(rows):
        for j in range(i + 1):
            rest[i, j] = rest[j, i] = products[i, j] - along[i] * along[j]
    return along + np.sqrt(mean_square), rest
