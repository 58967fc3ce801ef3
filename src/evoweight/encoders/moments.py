"""Which Gaussians a descriptor belongs to, and the sums that a mixture and its residuals are made from."""

import numpy as np

from evoweight.support.compiled import kernel
from evoweight.support.products import ROWS_A_STEP, aligned_zeros, as_panels, multiply
from evoweight.support.simd import (
    VECTOR_SIZE,
    WIDE,
    bits_at_least,
    largest,
    load,
    lowest_bit,
    spread,
    store,
    where_greater,
)

_CHUNK = 8 * ROWS_A_STEP
_BITS = 64
_f32 = np.float32
LEAST_ODDS = 1e-4
"""A word that is this much less likely than the best gets no share of a descriptor."""


class Moments:
    """Under diagonal Gaussians. With `hard`, each descriptor belongs to its likeliest word alone.

    Log-likelihoods are divided by `softness`. Given a centre and a projection, `reduction` is applied first.
    """

    def __init__(
        self,
        priors: np.ndarray,
        means: np.ndarray,
        variances: np.ndarray,
        hard: bool,
        softness: float = 1,
        reduction: tuple[np.ndarray, np.ndarray] = (np.empty(0, _f32), np.empty((0, 0), _f32)),
    ) -> None:
        self._words, self._dimensions = means.shape
        self._reach = 0 if hard else -np.log(LEAST_ODDS)
        constant = np.log(priors) - 0.5 * (np.log(variances) + np.square(means) / variances).sum(axis=1)
        # A log-likelihood is the product of (1, x, x squared) with a column.
        terms = np.vstack([constant, (means / variances).T, -0.5 / variances.T]) / softness
        self._columns = terms.astype(_f32)
        self._terms = as_panels(self._columns, filler=-1e30)
        self._centre, self._projection = reduction[0].astype(_f32), as_panels(reduction[1].astype(_f32))

    def shares(self, powers: np.ndarray) -> np.ndarray:
        """Each descriptor's share in each word, from its row of (1, x, x squared)."""
        gaps = powers @ self._columns
        gaps -= gaps.max(axis=1, keepdims=True)
        odds = np.exp(np.maximum(gaps, _f32(-30))) * (gaps >= -self._reach)
        return odds / odds.sum(axis=1, keepdims=True)

    def __call__(
        self, vectors: np.ndarray, places: np.ndarray, cells: np.ndarray, count: int
    ) -> list[np.ndarray]:
        """By cell and word: the hard count, the soft count, and the weighted sums of x and of its square.

        x is a reduced vector followed by its row of `places`. `cells` has a row for each level of the
        pyramid, and there are `count` cells in all.
        """
        size, (panels, depth, _) = self._dimensions, self._terms.shape
        width = depth + -depth % VECTOR_SIZE
        counts, sums = np.zeros((count, self._words)), aligned_zeros((count, self._words, width))
        widths = (len(self._centre), WIDE * len(self._projection), width, WIDE * panels)
        _sum_up(
            *(np.require(given, _f32, ["C", "W"]) for given in (vectors, places)),
            np.ascontiguousarray(cells.T, np.int64),
            (self._centre, self._projection, self._terms, _f32(self._reach)),
            tuple(aligned_zeros((_CHUNK, columns)) for columns in widths),
            counts,
            sums,
        )
        soft, first, second, _ = np.split(sums.astype(np.float64), [1, 1 + size, 1 + 2 * size], axis=2)
        return [counts[..., None], soft, first, second]


@kernel("void(f4[:, ::1], f4, i8[::1], i8[::1], i8[::1], f4[::1])")
def _find_near(
    likelihoods: np.ndarray,
    reach: float,
    best: np.ndarray,
    ends: np.ndarray,
    near: np.ndarray,
    odds: np.ndarray,
) -> None:
    """Few words lie within `reach` of a row's best. They are listed row by row, with their odds."""
    padded, count = likelihoods.shape[1], 0
    for row in range(len(likelihoods)):
        peaks, start = spread(_f32(-np.inf)), count
        for at in range(row * padded, (row + 1) * padded, VECTOR_SIZE):
            peaks = where_greater(load(likelihoods, at), peaks, load(likelihoods, at), peaks)
        peak, winner = largest(peaks), padded
        for first in range(0, padded, _BITS):
            bits = 0
            for word in range(first, min(first + _BITS, padded), VECTOR_SIZE):
                of_vector = bits_at_least(load(likelihoods, row * padded + word), spread(peak - reach))
                bits |= of_vector << (word - first)
            while bits:
                word = first + lowest_bit(bits)
                near[count], odds[count] = word, likelihoods[row, word] - peak
                winner = min(winner, word if likelihoods[row, word] == peak else padded)
                count, bits = count + 1, bits & (bits - 1)
        count = min(count, start + 1) if reach == 0 else count
        best[row], ends[row + 1] = winner, count
    for at in range(count):
        odds[at] = np.exp(odds[at])


@kernel(
    "void(f4[:, ::1], f4[:, ::1], i8[:, ::1], Tuple((f4[::1], f4[:, :, ::1], f4[:, :, ::1], f4)), "
    "UniTuple(f4[:, ::1], 4), f8[:, ::1], f4[:, :, ::1])"
)
def _sum_up(
    vectors: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    model: tuple,
    buffers: tuple,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """A chunk of rows goes through every step while it is in cache."""
    (centre, projection, terms, reach), (centred, reduced, powers, likelihoods) = model, buffers
    (_, words, width), size = sums.shape, terms.shape[1] // 2
    kept, best, ends = size - places.shape[1], np.empty(_CHUNK, np.int64), np.zeros(_CHUNK + 1, np.int64)
    near, odds = np.empty(likelihoods.size, np.int64), np.empty(likelihoods.size, np.float32)
    for start in range(0, len(vectors), _CHUNK):
        chunk = vectors[start : start + _CHUNK]
        for row in range(len(chunk)):
            for k in range(len(centre)):
                centred[row, k] = chunk[row, k] - centre[k]
        multiply(centred, projection, reduced)
        points, first, second = reduced if len(centre) else chunk, np.uint64(1), np.uint64(1 + size)
        for row in range(len(chunk)):
            powers[row, 0] = 1
            for k in range(np.uint64(kept)):
                powers[row, first + k] = points[row, k]
            for k in range(np.uint64(kept)):
                powers[row, second + k] = points[row, k] * points[row, k]
            for k in range(places.shape[1]):
                place = places[start + row, k]
                powers[row, 1 + kept + k], powers[row, 1 + size + kept + k] = place, place * place
        multiply(powers, terms, likelihoods)
        _find_near(likelihoods[: len(chunk)], reach, best, ends, near, odds)
        for row in range(len(chunk)):
            total = _f32(0)
            for at in range(ends[row], ends[row + 1]):
                total += odds[at]
            # A descriptor that overflows has no best word.
            for level in range(cells.shape[1] if best[row] < words else 0):
                cell = cells[start + row, level]
                counts[cell, best[row]] += 1
                for at in range(ends[row], ends[row + 1]):
                    share, to = spread(odds[at] / total), (cell * words + min(near[at], words - 1)) * width
                    for k in range(0, width, VECTOR_SIZE):
                        store(sums, to + k, load(sums, to + k) + share * load(powers, row * width + k))
