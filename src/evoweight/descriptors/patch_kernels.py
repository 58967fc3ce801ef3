"""The loops of colour words, and of turning descriptors."""

import numpy as np

from evoweight.support.compiled import kernel


@kernel("f8[:, :, ::1](f4[:, :, ::1])")
def running_totals(bands: np.ndarray) -> np.ndarray:
    """At each corner between pixels: the sums of all values above and left of it, then of their squares."""
    height, width, count = bands.shape
    totals = np.zeros((height + 1, width + 1, 2 * count))
    for y in range(height):
        for band in range(count):
            along = squares = 0.0
            for x in range(width):
                value = np.float64(bands[y, x, band])
                along, squares = along + value, squares + value * value
                totals[y + 1, x + 1, band] = totals[y, x + 1, band] + along
                totals[y + 1, x + 1, count + band] = totals[y, x + 1, count + band] + squares
    return totals


@kernel("f4[:, :, ::1](f8[:, :, ::1], i8[::1], i8[::1], i8)")
def means_and_spreads(totals: np.ndarray, ys: np.ndarray, xs: np.ndarray, size: int) -> np.ndarray:
    """Of the square cells with these top left corners."""
    count = totals.shape[2] // 2
    out, sums = np.empty((len(ys), len(xs), 2 * count), np.float32), np.empty(2 * count)
    for row, y in enumerate(ys):
        for column, x in enumerate(xs):
            for at in range(2 * count):
                right = totals[y + size, x + size, at] - totals[y, x + size, at]
                sums[at] = (right - totals[y + size, x, at] + totals[y, x, at]) / (size * size)
            for band in range(count):
                out[row, column, band] = sums[band]
                out[row, column, count + band] = np.sqrt(max(sums[count + band] - sums[band] ** 2, 0))
    return out


@kernel("void(f4[:, ::1], u8[:, ::1], f4[:, ::1])")
def reorder(vectors: np.ndarray, orders: np.ndarray, fits: np.ndarray) -> None:
    """Put each vector in the order that fits it best."""
    before = np.empty(vectors.shape[1], np.float32)
    for row in range(len(vectors)):
        vector, order = vectors[row], orders[fits[row].argmax()]
        for at in range(len(before)):
            before[at] = vector[at]
        for at in range(len(before)):
            vector[at] = before[order[at]]
