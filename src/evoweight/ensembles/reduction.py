"""Weighted words, reduced to few enough columns for the ensembles' members."""

import numpy as np
from scipy import stats
from sklearn.decomposition import PCA

from evoweight.parallel import one_blas_thread
from evoweight.weighting.counts import Counts, row_slices
from evoweight.weighting.term_weighting import TermWeighting

_MOST_ROWS = 4000
_ENTRIES_PER_BLOCK = 1 << 22


def learn_projection(weighting: TermWeighting, counts: Counts, components: int) -> np.ndarray:
    """The leading principal directions, mixed by a rotation.

    Members scale each column, which on unmixed components would lift the noise to the signal's size.
    """
    rows = weighting.transform(
        counts[np.sort(np.random.default_rng(0).permutation(counts.shape[0])[:_MOST_ROWS])]
    )
    size = max(1, min(components, len(rows) - 1, rows.shape[1]))
    with one_blas_thread():
        axes = (
            PCA(size, svd_solver="randomized", iterated_power=2, copy=False, random_state=0)
            .fit(rows)
            .components_
        )
        rotation = stats.ortho_group.rvs(size, random_state=0) if size > 1 else np.ones((1, 1))
        return (axes.T @ rotation).astype(np.float32)


def project(weighting: TermWeighting, projection: np.ndarray, counts: Counts) -> np.ndarray:
    """In float64, so that a row's rounding in a larger product cannot move it across a tree's threshold."""
    precise = projection.astype(np.float64)
    with one_blas_thread():
        blocks = row_slices(counts.shape, _ENTRIES_PER_BLOCK)
        return np.vstack([weighting.transform(counts[rows]) @ precise for rows in blocks])
