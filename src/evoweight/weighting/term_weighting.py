"""The estimator that applies a formula to counts."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from evoweight.errors import DataWarning
from evoweight.parallel import one_blas_thread
from evoweight.vocabulary.layout import Layout
from evoweight.weighting.counts import Counts, dense, refuse_negative, row_slices
from evoweight.weighting.formula import nodes_of, weighting_text
from evoweight.weighting.schemes import resolve
from evoweight.weighting.scope import Scope
from evoweight.weighting.settings import WeightingSettings
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.terminals import needs_labels, statistics_for

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class CountsTransformer(TransformerMixin, BaseEstimator):
    """Takes dense or sparse counts, and gives dense float32 weights."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _checked(self, X: Counts, *, reset: bool) -> Counts:
        X = validate_data(self, X, accept_sparse="csr", reset=reset)
        refuse_negative(X)
        return X


class TermWeighting(CountsTransformer):
    """Weights counts by a formula, then normalises each row.

    Parameters
    ----------
    formula : a standard scheme's name, a formula, or several separated by ";" whose outputs are joined
    layout : `BagOfWords.layout_`, or `{"words": 600, "grids": [2, 4]}`; only pyramid symbols and KIN need it
    normalise : "l2", "l1" or "none"
    class_reduction : how a statistic of each class becomes one value: "paper", "max" or "mean"

    Attributes
    ----------
    formula_ : the formula as text
    statistics_ : what the formula's terminals learned from the training rows, by name
    """

    def __init__(
        self,
        formula: str = "log2(1 + TF)",
        *,
        layout: Any = None,
        normalise: str = "l2",
        class_reduction: str = "paper",
    ) -> None:
        self.formula = formula
        self.layout = layout
        self.normalise = normalise
        self.class_reduction = class_reduction

    def fit(self, X: Counts, y: Any = None) -> Self:
        WeightingSettings.parse({"normalise": self.normalise, "class_reduction": self.class_reduction})
        X = self._checked(X, reset=True)
        labels = (
            validate_data(self, X, y, accept_sparse="csr")[1]
            if y is not None and self._supervised()
            else None
        )
        layout, names = Layout.of(self.layout, X.shape[1]), statistics_for(nodes_of(resolve(self.formula)))
        return self._fitted(layout, learn_statistics(names, X, labels, self.class_reduction, layout))

    def _fitted(self, layout: Layout, statistics: dict[str, np.ndarray]) -> Self:
        self._weighting, self._layout = resolve(self.formula), layout
        self.formula_, self.statistics_ = weighting_text(self._weighting), statistics
        self.n_features_in_ = layout.terms
        return self

    def transform(self, X: Counts) -> np.ndarray:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        weighted = np.empty((X.shape[0], len(self._weighting) * X.shape[1]), np.float32)
        overflowed = 0
        with one_blas_thread():
            for rows in row_slices(X.shape):
                block = Scope(dense(X[rows]), self.statistics_, self._layout).weights(*self._weighting)
                overflowed += _normalise(block, self.normalise)
                weighted[rows] = block
        if overflowed:
            message = f"the formula {self.formula_} overflowed; the weights that did were set to 0"
            warnings.warn(message, DataWarning, stacklevel=2)
        return weighted

    def _supervised(self) -> bool:
        return needs_labels(nodes_of(resolve(self.formula)))


def _normalise(block: np.ndarray, norm: str) -> int:
    """Normalise rows in place. Weights that overflowed become 0; return how many."""
    limit = _LARGEST_FLOAT32 if norm == "none" else np.finfo(np.float64).max
    peaks = np.maximum(block.max(axis=1), -block.min(axis=1))
    overflowed = 0
    if not (peaks <= limit).all():
        bad = ~(np.abs(block) <= limit)
        block[bad], overflowed = 0, int(bad.sum())
        peaks = np.abs(block).max(axis=1)
    if norm != "none":
        # Dividing by the peak first keeps the squares within range.
        block /= np.where(peaks == 0, 1, peaks)[:, None]
        sizes = np.sqrt(np.einsum("ij,ij->i", block, block)) if norm == "l2" else np.abs(block).sum(axis=1)
        block *= 1 / np.where(sizes == 0, 1, sizes)[:, None]
    return overflowed
