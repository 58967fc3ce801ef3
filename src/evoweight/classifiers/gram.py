"""The Gram matrix of a linear SVM with a bias, split so that float32 keeps what tells rows apart.

Weighted rows share most of their direction, and for some formulas they differ only in the fifth digit. So
each row, extended by the bias's constant 1, is split into a part along the mean row and the rest:
`x_i . x_j + 1 = along_i * along_j + rest_ij`.
"""

from typing import NamedTuple

import numpy as np

from evoweight.compiled import kernel


class Gram(NamedTuple):
    along: np.ndarray
    """(rows,) float64."""
    rest: np.ndarray
    """(rows, rows) float32."""

    @classmethod
    def consuming(cls, rows: np.ndarray) -> "Gram":
        """From float32 rows with one spare column at the end. They are overwritten."""
        along = split_along_mean(rows, mean_row(rows))
        return cls(along, rows @ rows.T)

    @classmethod
    def of(cls, rows: np.ndarray) -> "Gram":
        return cls.consuming(with_spare_column(rows))


def with_spare_column(rows: np.ndarray) -> np.ndarray:
    widened = np.zeros((len(rows), rows.shape[1] + 1), np.float32)
    widened[:, :-1] = rows
    return widened


@kernel("f4[::1](f4[:, ::1])")
def mean_row(rows: np.ndarray) -> np.ndarray:
    """The mean row, with the constant 1 in the spare column."""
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
