"""A least-squares SVM's scores for every row, as if that row (or its group) had been left out of training."""

import numpy as np
from scipy.linalg import lapack

RIDGE = 1.0
"""For a centred kernel with a mean diagonal of 1, this ranks weightings most like the tuned SVM does."""


def leave_out_scores(kernel: np.ndarray, classes: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """From one Cholesky factor of the float32 `kernel`, which is overwritten."""
    targets = (classes[:, None] == np.arange(classes.max() + 1)).astype(np.float32)
    kernel += 1  # The bias.
    kernel[np.diag_indices(len(kernel))] += RIDGE
    factor, _ = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    coefficients = inverse.T @ (inverse @ targets)
    residuals = coefficients / np.einsum("ij,ij->j", inverse, inverse)[:, None]
    for group in () if groups is None else np.flatnonzero(np.bincount(groups) > 1):
        rows = np.flatnonzero(groups == group)
        residuals[rows] = np.linalg.solve(inverse[:, rows].T @ inverse[:, rows], coefficients[rows])
    return (targets - residuals).astype(np.float64)
