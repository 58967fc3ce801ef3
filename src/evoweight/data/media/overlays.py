"""Finds what was burnt into an image near its edges, such as a scale bar, a label or a date."""

import numpy as np

_GRID = 8
_MARGIN = 2
"""In cells of that grid."""
_NEAR_THE_END, _LEAST_STEP, _MOST_INK, _LEAST_RUN = 0.06, 0.25, 0.1, 4


def marked_cells(pixels: np.ndarray) -> int:
    """A bit for each cell of a grid that holds a straight, sharp edge of a rare and pure colour."""
    bands = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    low, high = float(pixels.min()), float(pixels.max())
    near, is_pure, is_bright = _NEAR_THE_END * (high - low), True, False
    for band in bands:
        is_full = band >= high - near
        is_pure, is_bright = is_pure & (is_full | (band <= low + near)), is_bright | is_full
    ink = np.zeros(bands.shape[1:], bool)
    for colour in (is_pure & is_bright, is_pure & ~np.asarray(is_bright)):
        ink |= colour & (np.count_nonzero(colour) < _MOST_INK * ink.size)
    edges = _edges(bands, ink, _LEAST_STEP * (high - low))
    turned = _edges(bands.swapaxes(1, 2), ink.T, _LEAST_STEP * (high - low))[::-1]
    rows, columns = np.hstack([edges, turned]) * _GRID // np.reshape(ink.shape, (2, 1))
    is_outer = (np.minimum(rows, columns) < _MARGIN) | (np.maximum(rows, columns) >= _GRID - _MARGIN)
    return sum(1 << int(cell) for cell in np.unique((rows * _GRID + columns)[is_outer]))


def _edges(bands: np.ndarray, ink: np.ndarray, step: float) -> np.ndarray:
    """The rows and columns at which a level run of ink starts that differs from what lies just above it."""
    is_run = ink[2:, : 1 - _LEAST_RUN].copy()
    for at in range(1, _LEAST_RUN):
        is_run &= ink[2:, at:][:, : is_run.shape[1]]
    rows, columns = np.nonzero(is_run)
    along = rows[:, None], columns[:, None] + np.arange(_LEAST_RUN)
    is_edge = (abs(bands[:, 2:][:, *along] - bands[:, *along]).max(axis=0) > step).all(axis=1)
    return np.array([rows[is_edge] + 2, columns[is_edge]])
