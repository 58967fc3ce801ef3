"""Neighbourhood preserving embedding (He et al.), unsupervised, with Deng Cai's conventions."""

import numpy as np
from scipy.spatial import KDTree

_NEIGHBOURS = 5


def npe(X: np.ndarray) -> np.ndarray:
    """A square projection.

    Its unit columns are in order of how well they keep neighbourhoods, and flat directions are zeros.
    Repeated rows count once, as they would be each other's only neighbours. With too few, it is the identity.
    """
    X, width = np.unique(X, axis=0), X.shape[1]
    if len(X) <= _NEIGHBOURS:
        return np.eye(width)
    X = X - X.mean(axis=0)
    offsets = X[KDTree(X).query(X, _NEIGHBOURS + 1)[1][:, 1:]] - X[:, None]
    local = offsets @ offsets.mT
    ridge = np.einsum("ijj->i", local) * (1e-3 if width < _NEIGHBOURS else 1e-12)
    local += np.where(ridge > 0, ridge, 1)[:, None, None] * np.eye(_NEIGHBOURS)
    weights = np.linalg.solve(local, np.ones((len(X), _NEIGHBOURS, 1)))
    residuals = (weights * offsets).sum(axis=1) / weights.sum(axis=1)
    variances, axes = np.linalg.eigh(X.T @ X)
    varying = variances > 1e-10 * variances[-1]
    whitening = axes[:, varying] / np.sqrt(variances[varying])
    residuals = residuals @ whitening
    directions = whitening @ np.linalg.eigh(residuals.T @ residuals)[1]
    return np.pad(directions / np.linalg.norm(directions, axis=0), ((0, 0), (0, width - varying.sum())))
