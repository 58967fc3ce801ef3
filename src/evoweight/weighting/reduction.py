"""Weighted words, reduced to few enough columns for the ensembles' members."""

import numpy as np
import scipy

from evoweight.encoders.features import Features
from evoweight.support.settings import Settings
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import LARGE_BLOCK, Counts, row_slices
from evoweight.weighting.weigher import Weigher, WeightingSettings

_MOST_ROWS = 4000


class Reduction(Settings):
    weighting: WeightingSettings
    components: int

    def learn(self, formula: str, words: Features, labels: np.ndarray) -> tuple[Weigher, np.ndarray]:
        """The fitted formula, and the leading principal directions of its weights, mixed by a rotation.

        Members scale each column. Without the rotation, that would lift the noise to the signal's size.
        """
        from sklearn.decomposition import PCA  # Slow to import.

        assert words.layout
        weigher = Weigher(formula, words.layout, self.weighting).fitted(words.values, labels)
        some = np.sort(np.random.default_rng(0).permutation(len(labels))[:_MOST_ROWS])
        rows = weigher.transform(words.values[some])
        size = max(1, min(self.components, len(rows) - 1, rows.shape[1]))
        with one_blas_thread():
            pca = PCA(size, svd_solver="randomized", iterated_power=2, copy=False, random_state=0).fit(rows)
            rotation = scipy.stats.ortho_group.rvs(size, random_state=0) if size > 1 else np.ones((1, 1))
            return weigher, (pca.components_.T @ rotation).astype(np.float32)


def project(weighting: Weigher, projection: np.ndarray, counts: Counts) -> np.ndarray:
    """Project in float64, so that rounding cannot move a row across a tree's threshold."""
    precise = projection.astype(np.float64)
    with one_blas_thread():
        blocks = row_slices(counts.shape, LARGE_BLOCK)
        return np.vstack([weighting.transform(counts[rows]) @ precise for rows in blocks])
