"""Methods without words, which show whether words were worth it."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator


class AsGiven(BaseEstimator):
    """Stands in for a weighting, so that pooled features get the same SVM and tuning as words."""

    formula_ = ""

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(X, np.float32)

    def _supervised(self) -> bool:
        return False


def nearest_neighbour_scores(
    train: Sequence[np.ndarray], labels: np.ndarray, test: Sequence[np.ndarray]
) -> np.ndarray:
    """Minus the Euclidean distance to each class's nearest series, all stretched to the median length."""
    length = int(np.median(list(map(len, train))))

    def stretched(series: np.ndarray) -> np.ndarray:
        steps = np.linspace(0, len(series) - 1, length)
        return np.concatenate([np.interp(steps, np.arange(len(series)), channel) for channel in series.T])

    known, new = (np.array(list(map(stretched, side))) for side in (train, test))
    return -np.column_stack([cdist(new, known[labels == label]).min(axis=1) for label in np.unique(labels)])
