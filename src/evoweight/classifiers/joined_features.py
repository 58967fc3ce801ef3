"""Several kinds of feature as one feature map, so that one SVM learns from the sum of their kernels."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.metrics.pairwise import rbf_kernel

from evoweight.classifiers.linear_svm import square_lengths, unit_scale
from evoweight.parallel import one_blas_thread
from evoweight.weighting.counts import Counts

_MOST_LANDMARKS = 2000
_ROWS_FOR_SCALE = 500


class GaussianMap(BaseEstimator):
    """Nystrom's map of a Gaussian kernel, exact on up to 2000 training rows.

    Histograms enter as square roots. Directions of more than the mean variance are damped, since a few of
    them would otherwise make up the whole distance.
    """

    formula_ = "gaussian"

    def fit(self, X: Counts, y: Any = None) -> Self:
        rooted = bool(X.min() >= 0)
        rows = _dense(X[np.random.default_rng(0).permutation(X.shape[0])[:_MOST_LANDMARKS]], rooted)
        with one_blas_thread():
            variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
            whitening = axes / np.sqrt(np.maximum(variances, 0) + (variances.mean() or 1))
            landmarks = rows @ whitening
            gamma = 1 / (float(4 * landmarks.var(axis=0).sum()) or 1)
            values, vectors = np.linalg.eigh(rbf_kernel(landmarks, gamma=gamma))
        mixing = vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])
        self.state_: dict[str, Any] = {"rooted": rooted, "whitening": whitening, "landmarks": landmarks}
        self.state_ |= {"gamma": gamma, "mixing": mixing}
        return self

    def transform(self, X: Counts) -> np.ndarray:
        state = self.state_
        with one_blas_thread():
            rows = _dense(X, state["rooted"]) @ state["whitening"]
            return (rbf_kernel(rows, state["landmarks"], state["gamma"]) @ state["mixing"]).astype(np.float32)

    def _supervised(self) -> bool:
        return False


def _dense(X: Counts, rooted: bool) -> np.ndarray:
    rows = sparse.csr_array(X).toarray().astype(np.float64)
    return np.sqrt(np.maximum(rows, 0)) if rooted else rows


class JoinedFeatures(BaseEstimator):
    """Each of `maps` takes the next `widths` columns. Its output is scaled to a variance of its share."""

    def __init__(self, maps: Sequence[Any], widths: Sequence[int], shares: Sequence[float]) -> None:
        self.maps = maps
        self.widths = widths
        self.shares = shares

    @property
    def formula_(self) -> str:
        return " | ".join(part.formula_ for part in self.maps_)

    def fit(self, X: Counts, y: Any = None) -> Self:
        parts = self._parts(X)
        self.maps_ = [clone(mapping).fit(part, y) for mapping, part in zip(self.maps, parts, strict=True)]
        some = np.random.default_rng(0).permutation(X.shape[0])[:_ROWS_FOR_SCALE]
        mapped = (mapping.transform(part[some]) for mapping, part in zip(self.maps_, parts, strict=True))
        scales = [unit_scale(square_lengths(rows - rows.mean(axis=0))) for rows in mapped]
        self.scales_ = np.multiply(scales, np.sqrt(self.shares)).astype(np.float32)
        return self

    def transform(self, X: Counts) -> np.ndarray:
        parts = zip(self.maps_, self._parts(X), self.scales_, strict=True)
        return np.hstack([mapping.transform(part) * scale for mapping, part, scale in parts])

    def _parts(self, X: Counts) -> list[Counts]:
        return [
            X[:, stop - width : stop] for width, stop in zip(self.widths, np.cumsum(self.widths), strict=True)
        ]

    def _supervised(self) -> bool:
        return any(mapping._supervised() for mapping in self.maps)


def side_by_side(parts: Sequence[Any]) -> sparse.csr_array:
    return sparse.hstack([sparse.csr_array(part, dtype=np.float32) for part in parts], format="csr")


def shares_of(validation_f1s: Sequence[float]) -> list[float]:
    """A part that errs twice as often as the best one gets an eighth of its share."""
    errors = np.maximum(1 - np.array(validation_f1s), 0.02)
    return ((errors.min() / errors) ** 3).tolist()
