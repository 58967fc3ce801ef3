"""The zones of an image that are measured, such as its dark centre, and the shape of each."""

import math
from collections.abc import Iterator

import numpy as np
import scipy

SIDE_BY_SIDE = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
_LEVELS, _CENTRE_WIDTH = 64, 0.15
_ANGLES = np.arange(32) * 2 * np.pi / 32
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def otsu(values: np.ndarray) -> float:
    """The threshold that best parts them in two (Otsu 1979)."""
    if not values.size or values.min() == values.max():
        return np.inf
    thresholds, under, over, _ = _partings(values)
    return float(thresholds[(under + over).argmax()])


def otsu_of_three(values: np.ndarray) -> tuple[float, float]:
    """The two thresholds that best part them in three."""
    if not values.size or values.min() == values.max():
        return np.inf, np.inf
    thresholds, under, over, between = _partings(values)
    low, high = divmod(int(np.triu(under[:, None] + between + over).argmax()), len(thresholds))
    return float(thresholds[low]), float(thresholds[high])


def _partings(values: np.ndarray) -> tuple[np.ndarray, ...]:
    """Thresholds, and what the values under one, over one and between two add to the parts' variance."""
    low, step = values.min(), (values.max() - values.min()) / _LEVELS
    counts = np.bincount(((values - low) / step).astype(np.intp).clip(0, _LEVELS - 1), minlength=_LEVELS)
    counts, sums = np.cumsum(counts), np.cumsum(counts * np.arange(_LEVELS, dtype=float))
    # Row and column 0 stand for the least value, and the last ones for the greatest.
    counts, sums = (np.subtract.outer(ends, ends) for ends in (np.r_[0, counts], np.r_[0, sums]))
    parts = np.square(sums) / np.maximum(abs(counts), 1)
    return low + step * np.arange(1, _LEVELS), parts[0, 1:-1], parts[-1, 1:-1], parts[1:-1, 1:-1]


def radii_of(shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel's distance from the centre, where the middle of a side is at 1."""
    y, x = ((np.arange(side, dtype=np.float32) + 0.5) * 2 / side - 1 for side in shape)
    return np.hypot(y[:, None], x)


def central_piece(zone: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The connected piece that has the most pixels near the centre."""
    pieces, count = scipy.ndimage.label(zone, np.ones((3, 3)))
    nearness = np.bincount(pieces.ravel(), np.exp(-np.square(radii.ravel()) / _CENTRE_WIDTH))
    return pieces == 1 + nearness[1:].argmax() if count else zone


def border_of(zone: np.ndarray) -> np.ndarray:
    """Its pixels that have a neighbour outside it, or outside the image."""
    border = zone.copy()
    border[1:-1, 1:-1] &= ~(zone[:-2, 1:-1] & zone[2:, 1:-1] & zone[1:-1, :-2] & zone[1:-1, 2:])
    return border


def shape_of(zone: np.ndarray) -> Iterator[tuple[str, int, float]]:
    """Each measure with the power of a length that it is. All are above 0. The zone is not empty."""
    from evoweight.descriptors.zone_kernels import moments_of, outline_of

    area, x, y, xx, xy, yy = moments_of(zone)
    # A pixel is a square, with a variance of its own.
    width, length = (
        4 * math.sqrt((xx + yy) / 2 + 1 / 12 + way * math.hypot((xx - yy) / 2, xy)) for way in (-1, 1)
    )
    around = np.ones((zone.shape[0] + 2, zone.shape[1] + 2), bool)
    around[1:-1, 1:-1] = ~zone
    gaps, gap_count = scipy.ndimage.label(around, SIDE_BY_SIDE)
    filled_area = np.count_nonzero(filled := gaps[1:-1, 1:-1] != 1)
    perimeter, radius, deviation, longest, hull_area, hull_length = outline_of(filled, x, y, _DIRECTIONS)
    yield "area", 2, area
    yield "length", 1, length
    yield "width", 1, width
    yield "elongation", 0, length / width
    yield "perimeter", 1, perimeter
    yield "ruggedness", 0, perimeter / hull_length
    yield "irregularity", 0, deviation / radius + 0.01
    yield "longest protrusion", 0, longest / radius
    yield "concavity", 0, 1.02 - min(1, filled_area / hull_area)
    yield "hollowness", 0, 1.01 - area / filled_area
    yield "hole count plus one", 0, gap_count
    yield "offset", 1, math.hypot(x + 0.5 - zone.shape[1] / 2, y + 0.5 - len(zone) / 2) + 1
