"""The same SVM solved in the primal, for more rows than a Gram matrix can hold."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from scipy import sparse

from evoweight.methods.solvers.linear_model import LinearModel, square_lengths, unit_scale
from evoweight.support.threads import thread_map

_DENSEST_SPARSE = 0.1
_BYTES_IN_MEMORY = 2 << 30
_MOST_ITERATIONS = 1000


class RowBlocks(AbstractContextManager["RowBlocks"]):
    """Weighted rows in blocks: sparse where that is faster, and in scratch files past a budget of memory."""

    def __init__(self, blocks: Iterable[np.ndarray]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="evoweight-")
        self._blocks: list[tuple[slice, Any]] = []
        self.rows, held, squares = 0, 0, []
        total: Any = 0
        for block in blocks:
            total = total + block.sum(axis=0, dtype=np.float64)
            squares.append(square_lengths(block))
            kept: Any = block
            if np.count_nonzero(block) <= _DENSEST_SPARSE * block.size:
                kept = sparse.csr_array(block)
                held += 2 * kept.data.nbytes
            elif held + block.nbytes <= _BYTES_IN_MEMORY:
                held += block.nbytes
            else:
                kept = Path(self._scratch.name) / f"{self.rows}.npy"
                np.save(kept, block)
            self._blocks.append((slice(self.rows, self.rows + len(block)), kept))
            self.rows += len(block)
        self.scale = unit_scale(np.concatenate(squares))
        self.mean = total * self.scale / self.rows

    def __iter__(self) -> Iterator[tuple[slice, Any]]:
        for rows, kept in self._blocks:
            yield rows, np.load(kept, mmap_mode="r") if isinstance(kept, Path) else kept

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()


def fit_primal(
    blocks: RowBlocks, classes: np.ndarray, class_count: int, c: float, threads: int
) -> LinearModel:
    """L-BFGS on all classes at once, so that each pass over the rows serves them all."""
    signs = np.where(classes[:, None] == np.arange(class_count), 1, -1).astype(np.float32)
    mean = np.append(blocks.mean, 1)
    direction = mean / np.linalg.norm(mean)
    # Along the mean row the curvature is far the largest; shrinking that axis evens it out.
    shrink = 1 - np.sqrt(max(2 - mean @ mean, 1e-4) / (mean @ mean) / 50)

    def stretched(flat: np.ndarray) -> np.ndarray:
        matrix = flat.reshape(-1, class_count)
        return matrix - shrink * np.outer(direction, direction @ matrix)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = stretched(flat)
        single = (weights[:-1] * blocks.scale).astype(np.float32)

        def of_block(item: tuple[slice, Any]) -> tuple[float, np.ndarray, np.ndarray]:
            rows, block = item
            slack = np.maximum(1 - signs[rows] * (block @ single + weights[-1]), 0)
            pull = -2 * c * signs[rows] * slack
            return c * np.square(slack).sum(), (pull.T.astype(np.float32) @ block).T, pull.sum(axis=0)

        value, gradient = 0.5 * np.square(weights).sum(), weights.copy()
        for loss, of_weights, of_bias in thread_map(of_block, blocks, threads):
            value += loss
            gradient[:-1] += blocks.scale * of_weights
            gradient[-1] += of_bias
        return value, stretched(gradient).ravel()

    start = np.zeros(len(mean) * class_count)
    options = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-6, "gtol": 0}
    result = scipy.optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    weights = stretched(result.x)
    weights[:-1] *= blocks.scale
    return LinearModel(weights, unconverged=int(result.status == 1))
