"""The exact nearest word of each descriptor."""

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.support.errors import InputError
from evoweight.support.lanes import LANES, load, spread, store, where_greater
from evoweight.support.threads import thread_map

# Chunks never depend on the number of threads, so neither does rounding. A chunk's products fit in L2 cache.
_CHUNK = 256
_CHUNKS_PER_TASK = 32


class Assigner:
    def __init__(self, centres: np.ndarray) -> None:
        words, dimensions = centres.shape
        padded = words + -words % LANES
        self._centres = np.zeros((padded, dimensions), np.float32)
        self._centres[:words] = centres
        self._offsets = np.full(padded, -np.inf, np.float32)
        self._offsets[:words] = -0.5 * np.square(centres, dtype=np.float64).sum(axis=1)

    def __call__(self, vectors: np.ndarray, threads: int = 1) -> np.ndarray:
        if len(vectors) and vectors.shape[1] != self._centres.shape[1]:
            raise InputError(
                f"descriptors have {vectors.shape[1]} dimensions, but words have {self._centres.shape[1]}"
            )
        step = _CHUNK * _CHUNKS_PER_TASK
        tasks = (vectors[start : start + step] for start in range(0, len(vectors), step))
        return np.concatenate([np.empty(0, np.int32), *thread_map(self._assign, tasks, threads)])

    def _assign(self, vectors: np.ndarray) -> np.ndarray:
        words = np.empty(len(vectors), np.int32)
        products = np.empty((_CHUNK, len(self._centres)), np.float32)
        for start in range(0, len(vectors), _CHUNK):
            chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
            np.matmul(chunk, self._centres.T, out=products[: len(chunk)])
            _best_columns(products, self._offsets, words[start : start + _CHUNK])
        return words


@kernel("void(f4[:, ::1], f4[::1], i4[::1])")
def _best_columns(products: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """The first largest `product + offset` of each row."""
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
