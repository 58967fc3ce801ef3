"""Ridge regression on more rows than a Gram matrix can hold, by conjugate gradients over blocks of rows."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from evoweight.methods.solvers.linear_model import LinearModel
from evoweight.methods.solvers.primal_svm import RowBlocks
from evoweight.support.threads import thread_map

_MOST_PASSES = 100
_TOLERANCE, _LEAST_SHIFT = 1e-3, 1e-4


def fit_ridge(
    blocks: RowBlocks, targets: np.ndarray, weights: np.ndarray, ridge: float, some: np.ndarray, threads: int
) -> LinearModel:
    """The last column of the rows is the bias's 1. `some` of them (overwritten) precondition it.

    Each of the `targets` has a weight of its own.
    """

    def pulled(values_of: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
        """One pass: the transposed rows, times weighted values of each row."""

        def of_block(item: tuple[slice, np.ndarray]) -> np.ndarray:
            rows, block = item
            return ((weights[rows] * values_of(rows, block)).T.astype(np.float32) @ block).T

        return sum(thread_map(of_block, blocks, threads), np.zeros(1))

    # The rows that `some` stand for would give about this system.
    some *= np.float32(np.sqrt(blocks.rows / len(some)))
    variances, axes = linalg.eigh((some @ some.T).astype(np.float64))
    # Under a much smaller shift, `eased` would be all rounding error.
    shift = ridge + max(np.quantile(variances.clip(0), 0.5), _LEAST_SHIFT * variances.max())
    mixing = axes / (variances.clip(0) + shift) @ axes.T

    def eased(values: np.ndarray) -> np.ndarray:
        return values - some.T @ (mixing @ (some @ values.astype(np.float32))).astype(np.float32)

    def times_system(values: np.ndarray) -> np.ndarray:
        single = values.astype(np.float32)
        return pulled(lambda _, block: block @ single) + ridge * values

    residual = pulled(lambda rows, _: targets[rows])
    solution, direction = np.zeros_like(residual), eased(residual)
    first = size = (residual * direction).sum(axis=0)
    for _ in range(_MOST_PASSES):
        if converged := bool((size <= _TOLERANCE**2 * first).all()):
            break
        moved = times_system(direction)
        step = size / np.maximum((direction * moved).sum(axis=0), 1e-300)
        solution, residual = solution + step * direction, residual - step * moved
        before, size = size, (residual * (towards := eased(residual))).sum(axis=0)
        direction = towards + size / np.maximum(before, 1e-300) * direction
    return LinearModel(solution, unconverged=int(not converged))
