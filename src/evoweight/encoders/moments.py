"""Which Gaussians a descriptor belongs to, and the sums that a mixture and its residuals are made from."""

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.support.lanes import LANES, load, spread, store, where_greater

_CHUNK = 256
LEAST_ODDS = 1e-4
"""A word that is this much less likely than the best gets no share of a descriptor."""


class Moments:
    """Under diagonal Gaussians. With `hard`, each descriptor belongs to its likeliest word alone.

    Log-likelihoods are divided by `softness`.
    """

    def __init__(
        self, priors: np.ndarray, means: np.ndarray, variances: np.ndarray, hard: bool, softness: float = 1
    ) -> None:
        self._words, self._dimensions = means.shape
        self._reach = 0 if hard else -np.log(LEAST_ODDS)
        constant = np.log(priors) - 0.5 * (np.log(variances) + np.square(means) / variances).sum(axis=1)
        terms = np.vstack([constant, (means / variances).T, -0.5 / variances.T])
        # Padded, so that a log-likelihood is the product of (1, x, x squared) with a column.
        self._terms = np.zeros([size + -size % LANES for size in terms.shape], np.float32)
        self._terms[0] = -1e30
        self._terms[: len(terms), : self._words] = terms / softness

    def __call__(self, points: np.ndarray, cells: np.ndarray, count: int) -> list[np.ndarray]:
        """By cell and word: the hard count, the soft count, and the weighted sums of x and of its square.

        `cells` has a row for each level of the pyramid, and there are `count` cells in all.
        """
        size, (width, padded) = self._dimensions, self._terms.shape
        counts, sums = np.zeros((count, self._words)), np.zeros((count, self._words, width), np.float32)
        powers, likelihoods = np.zeros((_CHUNK, width), np.float32), np.empty((_CHUNK, padded), np.float32)
        points, cells = np.require(points, np.float32, ["C", "W"]), np.ascontiguousarray(cells.T, np.int64)
        for start in range(0, len(points), _CHUNK):
            _fill_powers(points[start : start + _CHUNK], powers)
            np.matmul(powers, self._terms, out=likelihoods)
            _add(likelihoods, powers, cells[start : start + _CHUNK], self._reach, counts, sums)
        soft, first, second, _ = np.split(sums.astype(np.float64), [1, 1 + size, 1 + 2 * size], axis=2)
        return [counts[..., None], soft, first, second]


@kernel("void(f4[:, ::1], f4[:, ::1])")
def _fill_powers(points: np.ndarray, powers: np.ndarray) -> None:
    size = points.shape[1]
    for row in range(len(points)):
        point, first, second = points[row], powers[row, 1:], powers[row, 1 + size :]
        powers[row, 0] = 1
        for at in range(size):
            first[at] = point[at]
        for at in range(size):
            second[at] = point[at] * point[at]


@kernel("void(f4[:, ::1], f4[:, ::1], i8[:, ::1], f4, f8[:, ::1], f4[:, :, ::1])")
def _add(
    likelihoods: np.ndarray,
    powers: np.ndarray,
    cells: np.ndarray,
    reach: float,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Few words lie within `reach` of the best log-likelihood, so only those cost an exponential."""
    padded, (_, words, width) = likelihoods.shape[1], sums.shape
    peaks, near, odds = np.empty(LANES, np.float32), np.empty(padded, np.int64), np.empty(padded, np.float32)
    for row in range(len(cells)):
        own, lanes = likelihoods[row], spread(np.float32(-np.inf))
        for word in range(0, padded, LANES):
            lanes = where_greater(load(own, word), lanes, load(own, word), lanes)
        store(peaks, 0, lanes)
        peak, found, best, total = peaks.max(), 0, words, np.float32(0)
        for lane in range(LANES):
            for word in range(lane, words if peaks[lane] >= peak - reach else 0, LANES):
                near[found] = word
                found += own[word] >= peak - reach
        for at in range(found):
            best = min(best, near[at] if own[near[at]] == peak else words)
            odds[at] = np.exp(own[near[at]] - peak)
            total += odds[at]
        if reach == 0:
            near[0], found, total = best, min(found, 1), np.float32(1)
        for cell in cells[row, : len(cells[row]) if found else 0]:
            counts[cell, best] += 1
            for at in range(found):
                share, start = spread(odds[at] / total), (cell * words + near[at]) * width
                for k in range(0, width, LANES):
                    store(sums, start + k, load(sums, start + k) + share * load(powers, row * width + k))
