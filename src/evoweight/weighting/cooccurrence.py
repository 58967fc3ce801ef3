"""Which words occur together, learned without labels from the finest cells of the training rows."""

import numpy as np
import scipy

from evoweight.data.layout import Layout
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import Counts, dense, row_slices

_MOST_ENTRIES = 20_000_000
_MOST_DIRECTIONS = 64
_SPARE_DIRECTIONS, _POWER_STEPS = 10, 4
_CELLS_A_DIRECTION = 20
_VARIANCE_LEFT_ALONE = 5
_MOST_KIN, _WORDS_A_KIN = 20, 10


def _observations(counts: Counts, layout: Layout) -> np.ndarray:
    """Log counts, less the mean of their term. There is a row for each cell of evenly spaced samples."""
    sizes = [rows * columns for rows, columns in layout.grids]
    finest = int(np.argmax(sizes))
    start = sum(sizes[:finest]) * layout.words
    step = -(-counts.shape[0] * counts.shape[1] // _MOST_ENTRIES)
    logs = np.log1p(dense(counts[::step])[:, start : start + sizes[finest] * layout.words].astype(np.float32))
    return (logs - logs.mean(axis=0)).reshape(-1, layout.words)


def learn_shared_directions(counts: Counts, layout: Layout) -> np.ndarray:
    """A (words, k) matrix `D` such that `x - x D D'` damps the directions in which words vary together."""
    observations = _observations(counts, layout)
    # Directions fitted to few cells would describe those cells, and not new ones.
    count = min(_MOST_DIRECTIONS, len(observations) // _CELLS_A_DIRECTION, layout.words // 2)
    mean_variance = np.square(observations).sum(dtype=np.float64) / layout.words
    if not count or not mean_variance:
        return np.zeros((layout.words, 1))
    with one_blas_thread():
        sizes, directions = _main_directions(observations, count + 1)
    kept = (_VARIANCE_LEFT_ALONE + np.square(sizes, dtype=np.float64) / mean_variance) ** -0.5
    return np.ascontiguousarray(directions[:-1].T * np.sqrt(1 - kept[:-1] / kept[-1]))


def _main_directions(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """By a randomised SVD (Halko et al. 2011). Importing scikit-learn's would take a third of a small job."""
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], count + _SPARE_DIRECTIONS), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    projected = (rows @ basis).astype(float)
    variances, axes = np.linalg.eigh(projected.T @ projected)
    return np.sqrt(np.maximum(variances[::-1][:count], 0)), (basis @ axes[:, ::-1][:, :count]).T


def whiten(values: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Each row is a product of its own, so its rounding does not depend on the rows beside it."""
    values = np.ascontiguousarray(np.broadcast_to(values, (*values.shape[:-1], len(directions))))
    directions = directions.astype(values.dtype)
    return values - values @ directions @ directions.T


def learn_kin(counts: Counts, layout: Layout) -> np.ndarray:
    """For each word, the k others whose counts correlate with it most."""
    observations = _observations(counts, layout)
    observations /= np.maximum(np.linalg.norm(observations, axis=0), 1e-12)
    count, kin = max(1, min(_MOST_KIN, layout.words // _WORDS_A_KIN)), list[np.ndarray]()
    with one_blas_thread():
        for words in row_slices((layout.words, layout.words), _MOST_ENTRIES):
            correlations = observations[:, words].T @ observations
            np.fill_diagonal(correlations[:, words], -np.inf)
            kin += (_largest(row, count) for row in correlations)
    return np.vstack(kin)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """Their places, largest first, without sorting a whole vocabulary."""
    places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[:count]]


def mean_of_kin(values: np.ndarray, kin: np.ndarray) -> np.ndarray:
    words, count = kin.shape
    shares = np.full(kin.size, 1 / count, values.dtype)
    mixing = scipy.sparse.csr_array((shares, kin.ravel(), np.arange(words + 1) * count), shape=(words, words))
    return np.ascontiguousarray((mixing @ values.reshape(-1, words).T).T).reshape(values.shape)
