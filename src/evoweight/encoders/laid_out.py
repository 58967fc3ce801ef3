"""Rows that carry their layout, so that the next step of a scikit-learn pipeline knows the pyramid."""

from typing import Any

import numpy as np
from scipy import sparse

from evoweight.data.layout import Layout


class _SparseRows(sparse.csr_array):
    layout_: Layout | None = None

    def __getitem__(self, key: Any) -> Any:
        return _selected(self, key, super().__getitem__(key))

    def copy(self) -> Any:
        return laid_out(super().copy(), self.layout_)

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return laid_out(super().astype(*arguments, **options), self.layout_)

    def toarray(self, *arguments: Any, **options: Any) -> Any:
        return laid_out(super().toarray(*arguments, **options), self.layout_)


class _DenseRows(np.ndarray):
    layout_: Layout | None = None

    def __getitem__(self, key: Any) -> Any:
        return _selected(self, key, self.view(np.ndarray)[key])

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the rows is a plain array."""
        return array[()] if return_scalar else array.view(np.ndarray)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return laid_out, (self.view(np.ndarray), self.layout_)


def laid_out(rows: Any, layout: Layout | None) -> Any:
    carrier: Any = _SparseRows(rows) if sparse.issparse(rows) else rows.view(_DenseRows)
    carrier.layout_ = layout
    return carrier


def _selected(whole: Any, key: Any, found: Any) -> Any:
    """A choice of rows keeps the layout, and one of columns does not."""
    columns = key[1] if isinstance(key, tuple) and len(key) > 1 else ...
    keeps_all = columns is ... or (isinstance(columns, slice) and columns == slice(None))
    return laid_out(found, whole.layout_) if keeps_all and found.ndim == 2 else found
