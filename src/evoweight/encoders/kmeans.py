"""k-means whose result does not depend on the number of threads, as scikit-learn's does."""

import numpy as np
from scipy import sparse

from evoweight.encoders.assignment import Assigner
from evoweight.support.threads import one_blas_thread

_SEEDING_POINTS_PER_WORD = 16
# (points a word, iterations): the early, large moves need few points; None takes them all.
_SCHEDULE = ((40, 8), (None, 12))
# A vector that occurs this often, such as that of a flat patch, tells of no one sample or its copies.
_COMMON_TIMES = 10
_BLEND = (0.55, 0.25, 0.2)
_ENTRIES_PER_BLOCK = 1 << 22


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
            centres, sizes = _lloyd(subset, centres, iterations, threads)
    return without_lone_vectors(centres, sizes, shuffled)


def without_lone_vectors(centres: np.ndarray, sizes: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """A model must hold no sample's own vector. So a centre that is one moves towards the next two vectors.

    `sizes` say how many vectors each centre has.
    """
    if not len(small := np.flatnonzero(sizes < _COMMON_TIMES)):
        return centres
    centres, points = centres.copy(), np.asarray(vectors, np.float32)
    squares = np.einsum("ij,ij->i", points, points)
    tolerance = 1e-4 * float(points.var(axis=0).sum())
    for words in np.array_split(small, 1 + len(small) * len(points) // _ENTRIES_PER_BLOCK):
        with one_blas_thread():
            rough = squares - 2 * centres[words].astype(np.float32) @ points.T
        for word, distances in zip(words, rough, strict=True):
            count = min(len(_BLEND) * _COMMON_TIMES, len(points))
            near = points[np.argpartition(distances, count - 1)[:count]]
            distinct, times = np.unique(near, axis=0, return_counts=True)
            gaps = np.square(distinct - centres[word]).sum(axis=1)
            nearest = np.argsort(gaps, kind="stable")[: len(_BLEND)]
            if gaps[nearest[0]] <= tolerance and times[nearest[0]] < _COMMON_TIMES:
                # The own vector counts most, so that it stays with its word, and no two words become one.
                centres[word] = np.average(distinct[nearest], 0, _BLEND[: len(nearest)])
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


def _lloyd(
    vectors: np.ndarray, centres: np.ndarray, iterations: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The centres, and how many vectors each is the mean of."""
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
    return centres, sizes
