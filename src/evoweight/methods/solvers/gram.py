"""The Gram matrix of a linear SVM with a bias, split so that float32 keeps what tells rows apart.

Weighted rows share most of their direction, and for some formulas they differ only in the fifth digit. So
each row, extended by the bias's constant 1, is split into a part along the mean row and the rest:
`x_i . x_j + 1 = along_i * along_j + rest_ij`.
"""

from typing import NamedTuple

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.support.lanes import LANES
from evoweight.support.products import aligned_zeros

_FEW_ROWS = 240
_COLUMNS_IN_CACHE = 1024


class Gram(NamedTuple):
    along: np.ndarray
    """(rows,) float64."""
    rest: np.ndarray
    """(rows, rows) float32."""

    @classmethod
    def consuming(cls, rows: np.ndarray, mean: np.ndarray | None = None) -> "Gram":
        """The Gram matrix of rows in a `row_buffer`. Afterwards the buffer holds only their rest."""
        along = split_along_mean(rows, mean_row(rows) if mean is None else mean)
        return cls(along, _few_rows_product(rows) if len(rows) <= _FEW_ROWS else rows @ rows.T)


def row_buffer(rows: int, columns: int) -> np.ndarray:
    """Float32 zeros with spare columns: the last takes the bias, and the others fill the cache line."""
    return aligned_zeros((rows, (columns // LANES + 1) * LANES))


@kernel("f4[:, ::1](f4[:, ::1])")
def _few_rows_product(rows: np.ndarray) -> np.ndarray:
    """`rows @ rows.T`, 4 x 3 entries at a time. With few rows, BLAS spends as long on copying as on this."""
    count, width = rows.shape
    out = np.zeros((count + 3, count + 3), np.float32)
    for start in range(0, width, _COLUMNS_IN_CACHE):
        stretch = slice(start, start + _COLUMNS_IN_CACHE)
        for i in range(0, count, 4):
            a, b = rows[i, stretch], rows[min(i + 1, count - 1), stretch]
            c, d = rows[min(i + 2, count - 1), stretch], rows[min(i + 3, count - 1), stretch]
            for j in range(0, min(i + 4, count), 3):
                x, y = rows[j, stretch], rows[min(j + 1, count - 1), stretch]
                z = rows[min(j + 2, count - 1), stretch]
                ax = ay = az = bx = by = bz = cx = cy = cz = dx = dy = dz = np.float32(0)
                for k in range(len(a)):
                    ax, ay, az = ax + a[k] * x[k], ay + a[k] * y[k], az + a[k] * z[k]
                    bx, by, bz = bx + b[k] * x[k], by + b[k] * y[k], bz + b[k] * z[k]
                    cx, cy, cz = cx + c[k] * x[k], cy + c[k] * y[k], cz + c[k] * z[k]
                    dx, dy, dz = dx + d[k] * x[k], dy + d[k] * y[k], dz + d[k] * z[k]
                for place, total in enumerate((ax, ay, az, bx, by, bz, cx, cy, cz, dx, dy, dz)):
                    out[i + place // 3, j + place % 3] += total
    for i in range(count):
        for j in range(i):
            out[j, i] = out[i, j]
    return out[:count, :count].copy()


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
