"""A mixture of diagonal Gaussians, fitted by expectation maximisation from k-means."""

import numpy as np

from evoweight.encoders.kmeans import kmeans, without_lone_vectors
from evoweight.encoders.moments import Moments
from evoweight.support.threads import thread_map

_ITERATIONS = 15
_POINTS_A_TASK = 8192
# As a share of all points' variance. Flat patches would otherwise make a word that is a single point.
_LEAST_VARIANCE = 0.01


def fit_mixture(points: np.ndarray, words: int, soft: bool, seed: int, threads: int) -> dict[str, np.ndarray]:
    """The `priors`, `means` and `variances`. Without `soft`, the words stay those of k-means."""
    means, overall = kmeans(points, words, seed, threads).astype(np.float64), points.var(axis=0, dtype=float)
    found = {"priors": np.full(words, 1 / words), "means": means, "variances": np.ones_like(means)}
    floor = _LEAST_VARIANCE * np.maximum(overall, 1e-3 * overall.max() or 1)
    for iteration in range(_ITERATIONS if soft else 0):
        sizes, first, second = _summed(
            Moments(found["priors"], means, found["variances"], hard=not iteration), points, threads
        )
        # A word without points keeps its place.
        means = np.where(sizes > 0.5, first / np.maximum(sizes, 0.5), means)
        variances = np.maximum(second / np.maximum(sizes, 0.5) - np.square(means), floor)
        found = {"priors": (sizes[:, 0] + 1) / (sizes + 1).sum(), "means": means, "variances": variances}
    if soft:
        found["means"] = without_lone_vectors(means, sizes[:, 0], points)
    return found


def _summed(moments: Moments, points: np.ndarray, threads: int) -> list[np.ndarray]:
    tasks = (points[start : start + _POINTS_A_TASK] for start in range(0, len(points), _POINTS_A_TASK))
    parts = thread_map(
        lambda some: moments(some, some[:, :0], np.zeros((1, len(some))), 1)[1:], tasks, threads
    )
    return [np.sum(same, axis=0)[0] for same in zip(*parts, strict=True)]
