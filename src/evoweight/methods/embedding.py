"""Where samples lie in the space in which a model compares them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from evoweight.methods.method import Channels, Classifier
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import row_slices

MOST_COORDINATES = 256
_ROWS_A_BLOCK = 96


def coordinates(classifier: Classifier, channels: Channels) -> np.ndarray:
    """As (rows, coordinates). They hold no class scores, which would part the training samples too well."""
    count, alone = next(iter(channels.values())).values, classifier.of_samples_alone()
    count = len(count) if isinstance(count, list) else count.shape[0]
    blocks = (
        {name: replace(features, values=features.values[rows]) for name, features in channels.items()}
        for rows in row_slices((count, 1), _ROWS_A_BLOCK)
    )
    with one_blas_thread():
        return np.vstack([_sketched(alone.mapped(block)) for block in blocks])


def _sketched(parts: Iterator[np.ndarray]) -> np.ndarray:
    """Values with random signs share a coordinate (Charikar et al. 2002). Distances change by about 5%."""
    values = np.hstack(list(parts), dtype=np.float32)
    if (width := values.shape[1]) <= MOST_COORDINATES:
        return values
    # This generator's stream is frozen, so a model keeps its coordinates.
    values *= np.random.RandomState(0).choice(np.array([-1, 1], np.float32), width)
    return (
        np.pad(values, ((0, 0), (0, -width % MOST_COORDINATES)))
        .reshape(len(values), -1, MOST_COORDINATES)
        .sum(axis=1)
    )
