"""Colour words (Clinchant et al. 2007): the mean and the spread of each band, in 3 x 3 cells."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt

from evoweight.descriptors.descriptor import Described, Effort, Lengths
from evoweight.descriptors.pixels import with_bands
from evoweight.descriptors.turning import Turnable, orders_of

_CELLS = 3


class Colour(Turnable):
    sees_colour, effort = True, Effort(0.02, kept_mb=2.4e-4)
    sentence = "the mean and spread of each band in 3 x 3 cells of {sizes} pixels"
    encoding = {"encoder": "fisher", "words": 64, "grids": (1,), "components": 32, "position": "xy"}

    kind: Literal["colour"] = "colour"
    max_height: PositiveInt | None = 480
    bands: PositiveInt = 3
    """The number of channels in the images. 1 makes them grey."""
    sizes: Lengths = (4, 8)
    """The sizes of a patch's cells, in pixels."""
    step: PositiveInt = 3
    """Pixels from one patch to the next."""
    upright: bool = True
    """`false` makes a patch count the same however the image is flipped or turned by quarters."""

    def patch_side(self, height: int) -> int:
        return _CELLS * max(self.sizes)

    def describe_upright(self, pixels: np.ndarray) -> Described:
        from evoweight.descriptors.patch_kernels import running_totals

        totals = running_totals(np.require(with_bands(pixels, self.bands), np.float32, ["C", "W"]))
        by_size = (self._of(totals, size) for size in self.sizes)
        return Described(*map(np.vstack, zip(*by_size, strict=True)))

    def turning(self) -> tuple[np.ndarray, np.ndarray]:
        """The pattern is brighter towards one side of one corner."""
        y, x, value = np.indices((_CELLS, _CELLS, 2 * self.bands)).reshape(3, -1)
        pattern = (2 * (x - 1) + (y - 1)) * (value < self.bands)
        return orders_of(_CELLS, 2 * self.bands, directions=False), pattern

    def _of(self, totals: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Descriptors and their centres, from the running totals of the values and of their squares.

        The grid is centred on the image.
        """
        from evoweight.descriptors.patch_kernels import means_and_spreads

        extents = np.array(totals.shape[:2]) - 1
        ys, xs = (np.arange(room % self.step // 2, room + 1, self.step) for room in extents - _CELLS * size)
        tops, lefts = ((along[:, None] + size * np.arange(_CELLS)).ravel() for along in (ys, xs))
        (tops, rows), (lefts, columns) = (np.unique(along, return_inverse=True) for along in (tops, lefts))
        cells = means_and_spreads(totals, tops, lefts, size).reshape(-1, 2 * self.bands)
        places = rows.reshape(-1, 1, _CELLS, 1) * len(lefts) + columns.reshape(1, -1, 1, _CELLS)
        vectors = cells.take(places, axis=0)
        centres = np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2) + _CELLS * size / 2
        return vectors.reshape(len(centres), 2 * self.bands * _CELLS**2), centres / extents[::-1]
