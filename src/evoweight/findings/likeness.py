"""A flat map of the samples, and how far apart the classes lie, from the model's coordinates."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from evoweight.methods.aggregates import square_distances_among
from evoweight.support.threads import one_blas_thread

MOST_MAPPED = 800
_LEAST_FOR_NEIGHBOURS, _PERPLEXITY, _STEPS = 60, 30, 400


def flat_map(coordinates: np.ndarray) -> np.ndarray:
    """t-SNE, as (samples, 2). Few samples get principal components, as t-SNE would invent clusters."""
    with one_blas_thread():
        left, sizes, _ = np.linalg.svd(coordinates - coordinates.mean(axis=0), full_matrices=False)
        flat = np.pad(left * sizes, ((0, 0), (0, 2)))[:, :2]
        if len(flat) < _LEAST_FOR_NEIGHBOURS or not flat[:, 1].any() or coordinates.shape[1] <= 2:
            return flat
        from sklearn.manifold import TSNE  # Slow to import.

        start = 1e-4 * flat / flat[:, 0].std()
        return TSNE(perplexity=min(_PERPLEXITY, len(flat) / 5), max_iter=_STEPS, init=start).fit_transform(
            coordinates
        )


def class_distances(
    coordinates: np.ndarray, labels: np.ndarray, classes: list[str]
) -> Iterator[tuple[str, str, float]]:
    """Between the classes' means, where samples of one class typically lie 1 apart.

    The means of small classes would lie far apart by chance, so that part is taken off.
    """
    squares, shares = square_distances_among(coordinates), labels == np.array(classes)[:, None]
    sizes = shares.sum(axis=1)
    means = shares @ squares @ shares.T / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
    usual = means.diagonal()[sizes > 1].mean() if sizes.max() > 1 else 0
    within = np.where(sizes > 1, means.diagonal(), usual)
    for a, b in combinations(range(len(classes)), 2):
        yield (
            classes[a],
            classes[b],
            float(np.sqrt(max(0, means[a, b] - (within[a] + within[b]) / 2) / (usual or 1))),
        )
