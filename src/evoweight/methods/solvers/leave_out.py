"""A least-squares SVM's scores for every row, as if that row (or its group) had been left out of training."""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address

RIDGE = 1.0
"""For a centred kernel with a mean diagonal of 1, this ranks weightings most like the tuned SVM does."""


def leave_out_scores(kernel: np.ndarray, classes: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """From one Cholesky factor of the float32 `kernel`, which is overwritten."""
    targets = (classes[:, None] == np.arange(classes.max() + 1)).astype(np.float32)
    kernel += 1  # The bias.
    kernel[np.diag_indices(len(kernel))] += RIDGE
    inverse = _inverse_cholesky_factor(kernel)
    coefficients = inverse.T @ (inverse @ targets)
    residuals = coefficients / np.einsum("ij,ij->j", inverse, inverse)[:, None]
    for group in () if groups is None else np.flatnonzero(np.bincount(groups) > 1):
        rows = np.flatnonzero(groups == group)
        residuals[rows] = np.linalg.solve(inverse[:, rows].T @ inverse[:, rows], coefficients[rows])
    return (targets - residuals).astype(np.float64)


def _inverse_cholesky_factor(matrix: np.ndarray) -> np.ndarray:
    """The lower triangle `T` for which `T' T` is the inverse of the symmetric `matrix`."""
    matrix = np.ascontiguousarray(matrix, np.float32)
    size, status = ctypes.byref(ctypes.c_int(len(matrix))), ctypes.c_int()
    # LAPACK reads by columns, so its upper triangle is our lower one.
    for routine, options in (("spotrf", [b"U"]), ("strtri", [b"U", b"N"])):
        # Through ctypes the GIL is released, which SciPy's own wrappers of these routines do not do.
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * (len(options) + 4))
        call = signature(get_cython_function_address("scipy.linalg.cython_lapack", routine))
        call(*options, size, matrix.ctypes.data, size, ctypes.byref(status))
        if status.value:
            raise np.linalg.LinAlgError(f"{routine} failed with status {status.value}")
    return np.tril(matrix)
