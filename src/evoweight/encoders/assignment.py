"""The exact nearest word of each descriptor."""

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.support.errors import InputError
from evoweight.support.lanes import (
    HAS_PAIR_PRODUCTS,
    LANES,
    WIDE,
    bits_at_least,
    largest,
    load,
    lowest_bit,
    spread,
    store,
    where_greater,
)
from evoweight.support.products import ROWS_A_STEP, aligned_zeros, as_panels, multiply_pairs
from evoweight.support.threads import thread_map

# Chunks never depend on the number of threads, so neither does rounding. A chunk's products fit in L2 cache.
_CHUNK = 256
_CHUNKS_PER_TASK = 32
_BYTE_CHUNK = 4 * ROWS_A_STEP
_SCALE, _MOST_BYTES = 128, 128
"""With centres in 128ths, a score of this many bytes fits in an int32."""
_UNSURE = -1


class Assigner:
    """Bytes are scored in whole numbers first. Only those that this leaves in doubt are scored in floats."""

    def __init__(self, centres: np.ndarray) -> None:
        words, dimensions = centres.shape
        padded = words + -words % WIDE
        self._centres = np.zeros((words + -words % LANES, dimensions), np.float32)
        self._centres[:words] = centres
        offsets = -0.5 * np.square(centres, dtype=np.float64).sum(axis=1)
        self._offsets = np.full(len(self._centres), -np.inf, np.float32)
        self._offsets[:words] = offsets
        is_in_range = 0 <= centres.min() <= centres.max() <= 255 and dimensions <= _MOST_BYTES
        self._takes_bytes = HAS_PAIR_PRODUCTS and is_in_range and dimensions % 2 == 0
        if self._takes_bytes:
            whole = np.rint(_SCALE * self._centres[:words]).astype(np.int16)
            self._panels = as_panels(whole.view(np.int32).T)
            self._whole_offsets = np.full(padded, np.iinfo(np.int32).min, np.int32)
            self._whole_offsets[:words] = np.rint(_SCALE * offsets)
            # Two scores' roundings, and those of the floats, for each unit of a descriptor's length.
            errors = np.linalg.norm(whole - _SCALE * self._centres[:words], axis=1)
            length, float_error = np.sqrt(-2 * offsets.min()), _SCALE * np.finfo(np.float32).eps
            self._doubt = (
                2 * errors.max() + (dimensions + 2) * float_error * length,
                2 + float_error * length**2,
            )

    def __call__(self, vectors: np.ndarray, threads: int = 1) -> np.ndarray:
        if len(vectors) and vectors.shape[1] != self._centres.shape[1]:
            raise InputError(
                f"descriptors have {vectors.shape[1]} dimensions, but words have {self._centres.shape[1]}"
            )
        assign = self._by_bytes if self._takes_bytes and vectors.dtype == np.uint8 else self._by_floats
        step = _CHUNK * _CHUNKS_PER_TASK
        tasks = (vectors[start : start + step] for start in range(0, len(vectors), step))
        return np.concatenate([np.empty(0, np.int32), *thread_map(assign, tasks, threads)])

    def _by_bytes(self, vectors: np.ndarray) -> np.ndarray:
        words = np.empty(len(vectors), np.int32)
        scores = aligned_zeros((_BYTE_CHUNK, len(self._whole_offsets)), np.int32)
        given = np.require(vectors, requirements=["C", "W"])
        _clear_winners(given, self._panels, self._whole_offsets, self._doubt, scores, words)
        unsure = np.flatnonzero(words == _UNSURE)
        # BLAS sums the products of very few rows in another order.
        rows = np.resize(unsure, max(len(unsure), min(len(vectors), _CHUNK // 8)) if len(unsure) else 0)
        words[rows] = self._by_floats(vectors[rows])
        return words

    def _by_floats(self, vectors: np.ndarray) -> np.ndarray:
        words = np.empty(len(vectors), np.int32)
        products = np.empty((_CHUNK, len(self._centres)), np.float32)
        for start in range(0, len(vectors), _CHUNK):
            chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
            np.matmul(chunk, self._centres.T, out=products[: len(chunk)])
            _best_columns(products, self._offsets, words[start : start + _CHUNK])
        return words


@kernel("void(u1[:, ::1], i4[:, :, ::1], i4[::1], UniTuple(f8, 2), i4[:, ::1], i4[::1])")
def _clear_winners(
    vectors: np.ndarray,
    panels: np.ndarray,
    offsets: np.ndarray,
    doubt: tuple[float, float],
    scores: np.ndarray,
    out: np.ndarray,
) -> None:
    columns, size = len(offsets), vectors.shape[1]
    halves, squares = np.zeros((_BYTE_CHUNK, size), np.int16), np.empty(_BYTE_CHUNK, np.int32)
    pairs = halves.view(np.int32)
    for start in range(0, len(vectors), _BYTE_CHUNK):
        chunk = vectors[start : start + _BYTE_CHUNK]
        for row in range(len(chunk)):
            square = np.int32(0)
            for k in range(size):
                halves[row, k] = chunk[row, k]
                square = np.int32(square + np.int32(chunk[row, k]) * np.int32(chunk[row, k]))
            squares[row] = square
        multiply_pairs(pairs, panels, offsets, scores)
        for row in range(len(chunk)):
            lanes = load(scores, row * columns)
            for at in range(row * columns, (row + 1) * columns, LANES):
                lanes = where_greater(load(scores, at), lanes, load(scores, at), lanes)
            least = spread(
                np.int32(largest(lanes) - np.int32(doubt[0] * np.sqrt(squares[row]) + doubt[1] + 1))
            )
            near, place, met = 0, 0, 0
            for column in range(0, columns, LANES):
                bits = bits_at_least(load(scores, row * columns + column), least)
                near, place, met = near | bits, column if bits else place, met + (bits != 0)
            out[start + row] = place + lowest_bit(near) if met == 1 and not near & (near - 1) else _UNSURE


@kernel("void(f4[:, ::1], f4[::1], i4[::1])")
def _best_columns(products: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """For each row, find the first column with the largest `product + offset`."""
    columns = len(offsets)
    numbers = np.arange(columns).astype(np.float32)
    finalists = np.empty((len(out), 2, LANES), np.float32)
    for row in range(len(out)):
        best, winners = spread(np.float32(-np.inf)), spread(np.float32(0))
        for column in range(0, columns, LANES):
            scores = load(products, row * columns + column) + load(offsets, column)
            winners = where_greater(scores, best, load(numbers, column), winners)
            best = where_greater(scores, best, scores, best)
        store(finalists, 2 * row * LANES, best)
        store(finalists, (2 * row + 1) * LANES, winners)
    for row in range(len(out)):
        top, winner = finalists[row, 0, 0], np.float32(columns - 1)
        for lane in range(LANES):
            top = max(top, finalists[row, 0, lane])
        for lane in range(LANES):
            winner = min(winner, finalists[row, 1, lane] if finalists[row, 0, lane] == top else winner)
        out[row] = winner
