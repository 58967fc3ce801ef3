"""The zones of an image that are measured, such as its dark centre, and the shape of each."""

from collections.abc import Iterator

import numpy as np
import scipy

_LEVELS, _DIRECTIONS = 64, 32
_ANGLES = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
_CENTRE_WIDTH = 0.15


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
    y, x = np.nonzero(zone)
    centre, area = np.array([[x.mean()], [y.mean()]]), len(x)
    offsets = np.array([x, y]) - centre
    width, length = 4 * np.sqrt(np.linalg.eigvalsh(offsets @ offsets.T / area + np.eye(2) / 12))
    around = np.ones((zone.shape[0] + 2, zone.shape[1] + 2), bool)
    around[1:-1, 1:-1] = ~zone
    gaps, gap_count = scipy.ndimage.label(around)
    filled = gaps[1:-1, 1:-1] != 1
    outline = np.array(np.nonzero(border_of(filled))[::-1]) - centre
    radii, (hull_area, hull_length) = np.hypot(*outline) + 0.5, _hull(outline)
    yield from (
        ("area", 2, area),
        ("length", 1, length),
        ("width", 1, width),
        ("elongation", 0, length / width),
    )
    yield "perimeter", 1, outline.shape[1]
    yield "ruggedness", 0, outline.shape[1] / hull_length
    yield "irregularity", 0, radii.std() / radii.mean() + 0.01
    yield "longest protrusion", 0, radii.max() / radii.mean()
    yield "concavity", 0, 1.02 - min(1, filled.sum() / hull_area)
    yield "hollowness", 0, 1.01 - area / filled.sum()
    yield "hole count plus one", 0, gap_count
    yield "offset", 1, np.hypot(*(centre[:, 0] + 0.5 - np.divide(zone.shape[::-1], 2))) + 1


def _hull(points: np.ndarray) -> tuple[float, float]:
    """The area and the length of the convex hull of pixels, from the outermost one in each direction."""
    directions = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
    x, y = points[:, (directions.T @ points).argmax(axis=1)] + directions / 2
    next_x, next_y = np.roll([x, y], -1, axis=1)
    return (x @ next_y - y @ next_x) / 2, np.hypot(next_x - x, next_y - y).sum()
