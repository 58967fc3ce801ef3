"""Histograms of where a pixel's neighbours are brighter than it, and darker."""

from functools import cache

import numpy as np

from evoweight.support.compiled import kernel

# An interpolated difference that equals the threshold counts, whichever way it was rounded.
_ROUNDING = 1e-4


def histograms(
    levels: np.ndarray, inside: np.ndarray, points: int, radius: int, threshold: float, mapping: str
) -> np.ndarray:
    angles = 2 * np.pi * np.arange(points) / points
    offsets = np.round(radius * np.column_stack([-np.sin(angles), np.cos(angles)]), 12)
    bins = _bins(points, mapping)
    levels = np.require(levels, np.float32, ["C", "W"])
    threshold = max(threshold - _ROUNDING, _ROUNDING)
    return _count(
        levels, np.array(inside, np.uint8, order="C"), offsets, radius, threshold, bins, int(bins.max()) + 1
    )


@cache
def _bins(points: int, mapping: str) -> np.ndarray:
    """Each code's bin. Codes whose ring of bits changes more than twice share the last."""
    codes = np.arange(1 << points)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | (codes & 1) << points - 1)) <= 2
    own = np.cumsum(uniform) - 1 if mapping == "u2" else np.bitwise_count(codes)
    return np.where(uniform, own, own[uniform].max() + 1).astype(np.uint8)


@kernel("i8[:, ::1](f4[:, ::1], u1[:, ::1], f8[:, ::1], i8, f4, u1[::1], i8)")
def _count(
    levels: np.ndarray,
    inside: np.ndarray,
    offsets: np.ndarray,
    radius: int,
    threshold: float,
    bins: np.ndarray,
    bin_count: int,
) -> np.ndarray:
    counts, width = np.zeros((2, bin_count), np.int64), max(0, levels.shape[1] - 2 * radius)
    upper, lower = np.empty(width, np.uint32), np.empty(width, np.uint32)
    for y in range(radius, len(levels) - radius):
        upper[:], lower[:], centre = 0, 0, levels[y, radius:]
        for point in range(len(offsets)):
            dy, dx = offsets[point]
            top, bottom = levels[y + int(np.floor(dy))], levels[y + int(np.ceil(dy))]
            left, right = radius + int(np.floor(dx)), radius + int(np.ceil(dx))
            a, b, c, d = top[left:], top[right:], bottom[left:], bottom[right:]
            down, across, bit = np.float32(dy % 1), np.float32(dx % 1), np.uint32(1 << point)
            for x in range(width):
                above = a[x] - centre[x] + across * (b[x] - a[x])
                below = c[x] - centre[x] + across * (d[x] - c[x])
                difference = above + down * (below - above)
                upper[x] |= bit * np.uint32(difference >= threshold)
                lower[x] |= bit * np.uint32(difference <= -threshold)
        for x in range(width):
            counts[0, bins[upper[x]]] += inside[y, radius + x]
            counts[1, bins[lower[x]]] += inside[y, radius + x]
    return counts
