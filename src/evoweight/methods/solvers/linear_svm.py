"""Training a linear SVM from weighted rows."""

import numpy as np

from evoweight.methods.solvers.gram import Gram, mean_row, row_buffer
from evoweight.methods.solvers.gram_svm import GramSvm
from evoweight.methods.solvers.linear_model import LinearModel, square_lengths, unit_scale
from evoweight.weighting.counts import LARGE_BLOCK, row_slices


class GramRows:
    """Weighted rows with their Gram matrix, scaled to a mean square length of 1 so that C means the same."""

    def __init__(self, weighted: np.ndarray) -> None:
        self._rest, self._features = row_buffer(*weighted.shape), weighted.shape[1]
        self._scale = unit_scale(square_lengths(weighted))
        np.multiply(weighted, np.float32(self._scale), out=self._rest[:, : self._features])
        self._mean = mean_row(self._rest)
        self.gram = Gram.consuming(self._rest, self._mean)

    def fit(self, svm: GramSvm, c: float) -> LinearModel:
        beta, bias, unconverged = svm.fit(self.gram, c)
        mean = self._mean.astype(np.float64)
        mean /= np.linalg.norm(mean)
        weights = np.zeros((len(mean), len(bias)))
        for rows in row_slices(self._rest.shape, LARGE_BLOCK):
            weights += self._rest[rows].T.astype(np.float64) @ beta[rows]
        # Rounding leaves a trace along the mean in the rest, where only `bias` belongs.
        weights += np.outer(mean, bias - mean @ weights)
        return LinearModel(np.vstack([self._scale * weights[: self._features], weights[-1]]), unconverged)
