"""Describing a video of any length in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np


def blocks(frames: Iterable[np.ndarray], size: int, margin: int) -> Iterator[np.ndarray]:
    """Up to `size` frames at a time, with `margin` more on each side. The ends are repeated."""
    held: deque[np.ndarray] = deque()
    for frame in frames:
        held.extend([frame] * (1 if held else 1 + margin))
        if len(held) == size + 2 * margin:
            yield np.array(held)
            for _ in range(size):
                held.popleft()
    if held:
        held.extend([held[-1]] * margin)
    while len(held) > 2 * margin:
        yield np.array(list(held)[: size + 2 * margin])
        for _ in range(min(size, len(held))):
            held.popleft()


class Strongest:
    """The `most` descriptors with the largest keys, in the order of their arrival."""

    def __init__(self, most: int, dimensions: int) -> None:
        self._most = most
        self._parts = [(np.empty(0), np.empty((0, dimensions), np.float32), np.empty((0, 2)))]
        self._held = 0
        self.weakest = -np.inf
        """A key that is no larger cannot get in any more."""

    def add(self, keys: np.ndarray, vectors: np.ndarray, positions: np.ndarray) -> None:
        if len(keys):
            self._parts.append((keys, vectors, positions))
            self._held += len(keys)
        if self._held > 1.5 * self._most:
            self.kept()

    def kept(self) -> tuple[np.ndarray, np.ndarray]:
        keys, vectors, positions = (np.concatenate(parts) for parts in zip(*self._parts, strict=True))
        rows = np.sort(np.argsort(-keys, kind="stable")[: self._most])
        self._parts, self._held = [(keys[rows], vectors[rows], positions[rows])], len(rows)
        if len(rows) == self._most:
            self.weakest = keys[rows].min()
        return self._parts[0][1:]
