"""The slopes and curvatures of a picture at one scale, from the derivatives of a Gaussian."""

from functools import cache
from typing import NamedTuple

import numpy as np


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
        return cls(*stacked_derivatives(plane, sigma, step))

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


def grid_of(length: int, step: int) -> range:
    """Every so many pixels along one axis, centred."""
    return range((length - 1) % step // 2, length, step)


def stacked_derivatives(plane: np.ndarray, sigma: float, step: int) -> np.ndarray:
    """The fields of `Derivatives`, as one array."""
    from evoweight.descriptors.derivative_kernels import filtered

    ys, xs = (
        np.arange(grid.start, grid.stop, step) for grid in (grid_of(side, step) for side in plane.shape)
    )
    return filtered(np.require(plane, np.float32, ["C", "W"]), _taps(sigma), ys, xs, step)


@cache
def _taps(sigma: float) -> np.ndarray:
    return np.array([gaussian(sigma, order) for order in range(3)], np.float32)
