"""How a formula's weight answers to a term's count."""

import warnings

import numpy as np
from scipy import sparse

from evoweight.methods.method import Training, only
from evoweight.support.errors import DataWarning
from evoweight.weighting.weigher import Weigher, WeightingSettings

_TERMS, _MOST_POINTS, _LEAST_TOP = 64, 25, 8


def weight_curve(formula: str, settings: WeightingSettings, training: Training) -> dict[str, np.ndarray]:
    """The formula's weight for counts from 0 to the 99th percentile of those that occur."""
    words = only(training.channels)
    assert words.layout
    top = max(_LEAST_TOP, np.percentile(words.values.data, 99) if words.values.nnz else 0)
    grid = np.unique(np.round(top * np.linspace(0, 1, _MOST_POINTS) ** 1.5))
    weigher = Weigher(formula, words.layout, settings.model_copy(update={"normalise": "none"}))
    # These counts are made up, so an overflow on them says nothing of the scores.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        weights = count_response(weigher.fitted(words.values, training.labels), words.values, grid)
    return {"count": grid, "weight": weights}


def count_response(weighting: Weigher, counts: sparse.csr_array, grid: np.ndarray) -> np.ndarray:
    """`weighting` is fitted, and does not normalise. Joined formulas count by the length of their change.

    A few terms change at once, so few that they hardly affect each other.
    """
    row = counts[[np.argsort(counts.sum(axis=1), kind="stable")[counts.shape[0] // 2]]].toarray()
    terms = np.random.default_rng(0).permutation(np.unique(counts.indices))[:_TERMS]
    curves = []
    for some in np.array_split(terms, max(1, min(len(terms), 200 * len(terms) // counts.shape[1]))):
        rows = np.repeat(row.astype(float), len(grid), axis=0)
        rows[:, some] = grid[:, None]
        weights = weighting.transform(rows).reshape(len(grid), -1, counts.shape[1])[..., some].astype(float)
        curves.append(np.linalg.norm(weights - weights[0], axis=1))
    moved = np.hstack(curves)
    moved = moved[:, moved.any(axis=0)]
    return (moved / moved.max(axis=0)).mean(axis=1) if moved.size else np.zeros(len(grid))
