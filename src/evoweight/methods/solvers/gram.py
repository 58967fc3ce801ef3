"""The Gram matrix of a linear SVM with a bias, split so that float32 keeps what tells rows apart.

Weighted rows share most of their direction, and for some formulas they differ only in the fifth digit. So
each row, extended by the bias's constant 1, is split into a part along the mean row and the rest:
`x_i . x_j + 1 = along_i * along_j + rest_ij`.
"""

from typing import NamedTuple

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.support.products import aligned_zeros
from evoweight.support.simd import VECTOR_SIZE


class Gram(NamedTuple):
    along: np.ndarray
    """(rows,) float64."""
    rest: np.ndarray
    """(rows, rows) float32."""

    @classmethod
    def consuming(cls, rows: np.ndarray, mean: np.ndarray | None = None) -> "Gram":
        """The Gram matrix of rows in a `row_buffer`. Afterwards the buffer holds only their rest."""
        along = split_along_mean(rows, mean_row(rows) if mean is None else mean)
        return cls(along, rows @ rows.T)


def row_buffer(rows: int, columns: int) -> np.ndarray:
    """Float32 zeros with spare columns: the last takes the bias, and the others fill the cache line."""
    return aligned_zeros((rows, (columns // VECTOR_SIZE + 1) * VECTOR_SIZE))


@kernel("f4[::1](f4[:, ::1])")
def mean_row(rows: np.ndarray) -> np.ndarray:
    """The mean row, with the constant 1 in the last column."""
    total = np.zeros(rows.shape[1])
    for row in rows:
        for k in range(len(total)):
            total[k] += row[k]
    total[-1] = len(rows)
    return (total / len(rows)).astype(np.float32)


@kernel("f8[::1](f4[:, ::1], f4[::1])")
def split_along_mean(rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Return each row's length along `mean`, and leave the rest in its place."""
    square = (mean.astype(np.float64) ** 2).sum()
    along = np.empty(len(rows))
    for i in range(len(rows)):
        row = rows[i]
        row[-1] = 1
        product = np.float32(0)
        for k in range(len(mean)):
            row[k] -= mean[k]
            product += row[k] * mean[k]
        share = np.float32(product / square)
        for k in range(len(mean)):
            row[k] -= share * mean[k]
        along[i] = (1 + np.float64(share)) * np.sqrt(square)
    return along
