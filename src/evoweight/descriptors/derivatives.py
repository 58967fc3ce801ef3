"""The slopes and curvatures of a picture at one scale, from the derivatives of a Gaussian."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided


@cache
def gaussian(sigma: float, order: int = 0) -> tuple[float, ...]:
    """The taps of a Gaussian or of its first or second derivative, in units of sigma."""
    reach = int(np.ceil(3.5 * sigma))
    steps = np.arange(-reach, reach + 1) / sigma
    bell = np.exp(-(steps**2) / 2)
    bell /= bell.sum()
    return tuple(bell * (1, steps, steps**2 - bell @ steps**2)[order])


class Derivatives(NamedTuple):
    """In units of the scale. Each is (rows, columns)."""

    value: np.ndarray
    x: np.ndarray
    y: np.ndarray
    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray

    @classmethod
    def of(cls, plane: np.ndarray, sigma: float, step: int = 1) -> "Derivatives":
        """At the pixels of `grid_of`. Past an edge, the last pixel goes on."""
        taps = np.array([gaussian(sigma, order) for order in range(3)], np.float32)
        across = _down_columns(plane.T, taps, step).transpose(1, 2, 0)
        (value, y, yy), (x, xy), (xx,) = (
            np.ascontiguousarray(_down_columns(across[order], taps[: 3 - order], step).swapaxes(0, 1))
            for order in range(3)
        )
        return cls(value, x, y, xx, xy, yy)

    @property
    def slope(self) -> np.ndarray:
        return np.sqrt(np.square(self.x) + np.square(self.y))

    @property
    def curvatures(self) -> tuple[np.ndarray, np.ndarray]:
        """The largest and the least. Both are above 0 in a dark spot, and one is along a dark line."""
        mean, half_gap = (
            (self.xx + self.yy) / 2,
            np.sqrt(np.square(self.xx - self.yy) / 4 + np.square(self.xy)),
        )
        return mean + half_gap, mean - half_gap

    def curvature_along(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return x * x * self.xx + 2 * x * y * self.xy + y * y * self.yy


def grid_of(length: int, step: int) -> range:
    """Every so many pixels along one axis, centred."""
    return range((length - 1) % step // 2, length, step)


def _down_columns(plane: np.ndarray, taps: np.ndarray, step: int) -> np.ndarray:
    """As (rows, filters, columns)."""
    grid, reach = grid_of(len(plane), step), taps.shape[1] // 2
    padded = np.ascontiguousarray(plane).take(range(grid[0] - reach, grid[-1] + reach + 1), 0, mode="clip")
    shape, strides = (len(grid), taps.shape[1], plane.shape[1]), (step * padded.strides[0], *padded.strides)
    return taps @ as_strided(padded, shape, strides)
