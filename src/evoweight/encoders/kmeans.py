"""k-means whose result does not depend on the number of threads, as scikit-learn's does."""

import numpy as np
from scipy import sparse

from evoweight.encoders.assignment import Assigner
from evoweight.support.threads import one_blas_thread

_SEEDING_POINTS_PER_WORD = 16
# (points a word, iterations): the early, large moves need few points; None takes them all.
_SCHEDULE = ((40, 8), (None, 12))


def centres_of(
    vectors: np.ndarray, words: int, components: int | None, seed: int, threads: int
) -> np.ndarray:
    """Find the words by k-means. If there are to be few, it works within the leading principal components."""
    if not components or components >= min(vectors.shape):
        return kmeans(vectors, words, seed, threads)
    from sklearn.decomposition import PCA  # Slow to import.

    # Mapped back, the centres lie in the components' plane, so the nearest is the same as within it.
    with one_blas_thread():
        pca = PCA(components, svd_solver="randomized", copy=False, random_state=seed)
        reduced = pca.fit_transform(vectors.astype(np.float32))
        return pca.inverse_transform(kmeans(reduced, words, seed, threads))


def kmeans(vectors: np.ndarray, words: int, seed: int, threads: int = 1) -> np.ndarray:
    """Float32 centres. Words beyond the number of distinct vectors repeat others and are never assigned."""
    rng = np.random.default_rng(seed)
    shuffled = vectors[rng.permutation(len(vectors))]
    with one_blas_thread():
        first = np.asarray(shuffled[: _SEEDING_POINTS_PER_WORD * words], np.float32)
        centres = _spread_out(first, words, rng)
        for points_per_word, iterations in _SCHEDULE:
            subset = shuffled if points_per_word is None else shuffled[: points_per_word * words]
            centres = _lloyd(subset, centres, iterations, threads)
    return centres


def _spread_out(points: np.ndarray, words: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++ seeding."""
    squares = np.einsum("ij,ij->i", points, points)
    nearest = np.full(len(points), np.inf)
    chosen = [0]
    for draw in rng.random(words - 1):
        distances = squares + squares[chosen[-1]] - 2 * (points @ points[chosen[-1]])
        np.minimum(nearest, np.maximum(distances, 0), out=nearest)
        cumulative = np.cumsum(nearest)
        chosen.append(int(np.searchsorted(cumulative, draw * cumulative[-1])))
    return points[chosen]


def _lloyd(vectors: np.ndarray, centres: np.ndarray, iterations: int, threads: int) -> np.ndarray:
    points = np.asarray(vectors, np.float32)
    ones, starts = np.ones(len(points), np.float32), np.arange(len(points) + 1)
    for _ in range(iterations):
        words = Assigner(centres)(vectors if vectors.dtype == np.uint8 else points, threads)
        sizes = np.bincount(words, minlength=len(centres))
        membership = sparse.csc_array((ones, words, starts), shape=(len(centres), len(points)))
        moved = (membership @ points / np.maximum(sizes, 1)[:, None]).astype(np.float32)
        empty = np.flatnonzero(sizes == 0)
        if len(empty):
            errors = np.square(points - moved[words]).sum(axis=1)
            moved[empty] = points[np.argsort(-errors, kind="stable")[: len(empty)]]
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres
