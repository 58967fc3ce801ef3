"""What the descriptors of volumes share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np
from pydantic import Field

from evoweight.data.media.kinds import ImageSettings
from evoweight.descriptors.derivatives import gaussian
from evoweight.descriptors.descriptor import Descriptor
from evoweight.support.cost import Cost

_FAINTEST = 0.15
"""As a share of the volume's strongest contrast."""


class VoxelDescriptor(Descriptor):
    """It describes floats from 0 to 1, as (depth, height, width, bands), in voxels that are cubes."""

    takes = "volumes"
    images: ImageSettings = ImageSettings()
    """Filled in from the data set's `images`."""

    def cost(self, sizes: Sequence[int], kept: int) -> Cost:
        """A volume has its full size only while it is decoded."""
        scaled = super().cost([(self.images.size or 64) ** 3] * len(sizes), kept)
        return replace(scaled, seconds=scaled.seconds + sum(sizes) * 5e-9, decoding_mb=max(sizes) * 2e-5)


class LocalVoxelDescriptor(VoxelDescriptor):
    points: Annotated[int, Field(ge=1)] = 2048
    """The most descriptors that a volume gets. They lie evenly wherever it is not flat."""

    def places(self, voxels: np.ndarray) -> tuple[np.ndarray, ...]:
        """Their slices, rows and columns. Most of a scan may be air."""
        grey = voxels.mean(axis=3)
        contrast = filtered(np.square(grey - filtered(grey, *[gaussian(1)] * 3)), *[gaussian(1)] * 3)
        found = np.flatnonzero(contrast > max(_FAINTEST**2 * np.quantile(contrast, 0.999), 1e-12))
        if len(found) > self.points:
            found = np.sort(np.random.default_rng(0).choice(found, self.points, replace=False))
        return np.unravel_index(found, grey.shape)


def positions_of(places: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
    """As seen from above: x and y."""
    return (np.column_stack(places[:0:-1]) + 0.5) / shape[2:0:-1]


def filtered(grey: np.ndarray, *taps: tuple[float, ...]) -> np.ndarray:
    """With taps for each axis, or none to leave it as it is. Past an edge, the last voxel goes on."""
    for axis, of_axis in enumerate(taps):
        if of_axis:
            matrix = _matrix(of_axis, grey.shape[axis])
            grey = (
                grey @ matrix.T
                if axis == 2
                else matrix @ grey
                if axis == 1
                else np.tensordot(matrix, grey, 1)
            )
    return grey


@cache
def _matrix(taps: tuple[float, ...], length: int) -> np.ndarray:
    matrix, rows = np.zeros((length, length), np.float32), np.arange(length)
    for at, tap in enumerate(taps):
        matrix[rows, (rows + at - len(taps) // 2).clip(0, length - 1)] += tap
    return matrix
