"""The exact nearest word of each descriptor."""

import numpy as np

from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map

# Chunks never depend on the number of threads, so neither does rounding. A chunk's products fit in L2 cache.
_CHUNK = 256
_CHUNKS_PER_TASK = 32


class Assigner:
    """The nearest centre is the one with the largest product, less half its square length."""

    def __init__(self, centres: np.ndarray) -> None:
        self._centres = np.asarray(centres, np.float32)
        self._offsets = (-0.5 * np.square(centres, dtype=np.float64).sum(axis=1)).astype(np.float32)

    def __call__(self, vectors: np.ndarray, threads: int = 1) -> np.ndarray:
        if len(vectors) and vectors.shape[1] != self._centres.shape[1]:
            raise InputError(
                f"descriptors have {vectors.shape[1]} dimensions, but words have {self._centres.shape[1]}"
            )
        step = _CHUNK * _CHUNKS_PER_TASK
        tasks = (vectors[start : start + step] for start in range(0, len(vectors), step))
        return np.concatenate([np.empty(0, np.int32), *thread_map(self._nearest, tasks, threads)])

    def _nearest(self, vectors: np.ndarray) -> np.ndarray:
        words = np.empty(len(vectors), np.int32)
        products = np.empty((_CHUNK, len(self._centres)), np.float32)
        for start in range(0, len(vectors), _CHUNK):
            chunk = np.asarray(vectors[start : start + _CHUNK], np.float32)
            scores = np.matmul(chunk, self._centres.T, out=products[: len(chunk)])
            scores += self._offsets
            words[start : start + _CHUNK] = scores.argmax(axis=1)
        return words
