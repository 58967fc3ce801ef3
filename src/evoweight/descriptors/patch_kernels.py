"""The loops of colour words, RootSIFT and LPQ, and of turning descriptors."""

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
    """The mean and the spread of the square cells with these top left corners."""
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


@kernel("f4[:, ::1](f4[:, ::1], u4[:, ::1], f4[:, ::1])")
def reordered(vectors: np.ndarray, orders: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """Each vector in the order that fits it best."""
    out = np.empty_like(vectors)
    for row in range(len(vectors)):
        best = 0
        for way in range(1, len(orders)):
            best = way if fits[row, way] > fits[row, best] else best
        for at in range(vectors.shape[1]):
            out[row, at] = vectors[row, orders[best, at]]
    return out


@kernel("void(u1[:, ::1], f4[:, ::1])")
def fill_roots_of_shares(levels: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(levels)):
        total = np.float32(0)
        for at in range(levels.shape[1]):
            total += np.float32(levels[row, at])
        scale = np.float32(1) / max(total, np.float32(1))
        for at in range(levels.shape[1]):
            out[row, at] = np.sqrt(np.float32(levels[row, at]) * scale)


@kernel("u1[:, ::1](f8[:, ::1], f8[:, ::1], i8, f8)")
def signs_of_responses(levels: np.ndarray, filters: np.ndarray, window: int, zero: float) -> np.ndarray:
    """A bit for each of 8 filters, which is set where its response to the window is above `zero`."""
    height, width = len(levels) - window + 1, levels.shape[1] - window + 1
    codes, responses = np.zeros((height, width), np.uint8), np.empty(width)
    for y in range(height):
        for bit in range(8):
            responses[:] = 0
            for tap in range(window * window):
                weight, line, left = filters[tap, bit], y + tap // window, np.uint64(tap % window)
                for x in range(np.uint64(width)):
                    responses[x] += weight * levels[line, left + x]
            for x in range(width):
                codes[y, x] |= np.uint8(1 << bit) if responses[x] > zero else np.uint8(0)
    return codes


@kernel("void(f4[:, :, ::1], f8[:, :, ::1])")
def tally_contests(responses: np.ndarray, tallies: np.ndarray) -> None:
    """In each group at each step, the strongest kernel adds its response, and the weakest adds 1."""
    for step in range(len(responses)):
        for group in range(responses.shape[1]):
            own, first, last = responses[step, group], 0, 0
            for rival in range(1, len(own)):
                first = rival if own[rival] > own[first] else first
                last = rival if own[rival] < own[last] else last
            tallies[0, group, first] += max(own[first], 0)
            tallies[1, group, last] += 1
