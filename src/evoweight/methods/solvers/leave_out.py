"""Kernel ridge regression's scores for every row, as if that row (or its group) had been left out.

They have a closed form, so any loss of them, and its gradient, cost one Cholesky factor.
"""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address

from evoweight.evaluation.targets import Targets


class LeftOut:
    """It computes in the precision of the symmetric `kernel`, to which it adds 1 for the bias."""

    def __init__(self, kernel: np.ndarray, ridge: float, targets: Targets) -> None:
        system = np.add(kernel, 1, order="C")
        system[np.diag_indices(len(system))] += ridge / targets.weights
        _lapack("potrf", system, b"U")
        _lapack("trtri", system, b"U", b"N")
        # The inverse of the system is `factor.T @ factor`.
        self._factor, self._targets = np.tril(system), targets
        self._diagonal = np.einsum("ij,ij->j", self._factor, self._factor)[:, None]
        self._blocks = [(columns := self._factor.T[rows]) @ columns.mT for rows in targets.together]
        self.coefficients = self._factor.T @ (self._factor @ targets.values.astype(system.dtype))
        self._residuals = self._over_blocks(self.coefficients)
        self.held = targets.values - self._residuals

    def gradient(self, by_held: np.ndarray) -> np.ndarray:
        """A loss's gradient by each entry of the kernel, from its gradient by each held-out score."""
        lower = self._factor.copy()
        _lapack("lauum", lower, b"U")
        inverse = lower + np.tril(lower, -1).T
        pulls = self._over_blocks(by_held.astype(inverse.dtype))
        blocks = np.einsum("ij,ij->i", pulls, self._residuals)[:, None] * inverse
        for rows in self._targets.together:
            blocks[rows] = pulls[rows] @ self._residuals[rows].mT @ inverse[rows]
        return inverse @ (pulls @ self.coefficients.T - blocks)

    def _over_blocks(self, values: np.ndarray) -> np.ndarray:
        """Each row or group, divided by its own block of the inverse."""
        divided = values / self._diagonal
        for rows, block in zip(self._targets.together, self._blocks, strict=True):
            divided[rows] = np.linalg.solve(block, values[rows])
        return divided


def best_ridge(kernel: np.ndarray, targets: Targets) -> float:
    """The smallest that the next larger one does not beat."""
    least = np.inf
    for at, ridge in enumerate(targets.ridges):
        loss = targets.mean(targets.losses(LeftOut(kernel.astype(np.float64), ridge, targets).held))
        if loss >= least:
            return targets.ridges[at - 1]
        least = loss
    return targets.ridges[-1]


def _lapack(routine: str, matrix: np.ndarray, *options: bytes) -> None:
    """Run the routine in place. LAPACK reads by columns, so its upper triangle is our lower one."""
    name = ("s" if matrix.dtype == np.float32 else "d") + routine
    size, status = ctypes.byref(ctypes.c_int(len(matrix))), ctypes.c_int()
    # Through ctypes the GIL is released, which SciPy's own wrappers of these routines do not do.
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * (len(options) + 4))
    call = signature(get_cython_function_address("scipy.linalg.cython_lapack", name))
    call(*options, size, matrix.ctypes.data, size, ctypes.byref(status))
    if status.value:
        raise np.linalg.LinAlgError(f"{name} failed with status {status.value}")
