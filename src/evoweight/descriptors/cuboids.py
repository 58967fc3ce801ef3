"""Cuboids (Dollar et al. 2005) in space: the mean and the spread of each band, in 3 x 3 x 3 cells."""

from typing import Literal

import numpy as np

from evoweight.descriptors.derivatives import gaussian
from evoweight.descriptors.descriptor import Described, Effort, Lengths
from evoweight.descriptors.voxels import LocalVoxelDescriptor, filtered, positions_of

_CELLS = np.indices((3, 3, 3)).reshape(3, -1) - 1


class Cuboids(LocalVoxelDescriptor):
    effort = Effort(0.3, 0.004, kept_mb=2.4e-4)
    sentence = "the mean and spread of each band in 3 x 3 x 3 cells of {sizes} voxels"
    encoding = {"encoder": "fisher", "words": 32, "grids": (1,), "components": 32}

    kind: Literal["cuboids"] = "cuboids"
    sizes: Lengths = (2, 4)
    """The sizes of a cuboid's cells, in voxels."""
    upright: bool = True
    """`false` makes a cuboid count the same however the volume is flipped or turned by quarters."""

    def describe(self, voxels: np.ndarray) -> Described:
        places = self.places(voxels)
        shares = [tuple(along[at :: len(self.sizes)] for along in places) for at in range(len(self.sizes))]
        vectors = [self._of(voxels, size, share) for size, share in zip(self.sizes, shares, strict=True)]
        return Described(
            np.vstack(vectors), np.vstack([positions_of(share, voxels.shape) for share in shares])
        )

    def _of(self, voxels: np.ndarray, size: int, places: tuple[np.ndarray, ...]) -> np.ndarray:
        taps, moments = [gaussian(size / 2)] * 3, []
        for band in np.ascontiguousarray(np.moveaxis(voxels, 3, 0)):
            mean = filtered(band, *taps)
            moments += [mean, np.sqrt(np.maximum(filtered(np.square(band), *taps) - np.square(mean), 0))]
        cells, centres = np.stack(moments, axis=-1), np.column_stack(places)[..., None]

        def around(offsets: np.ndarray) -> np.ndarray:
            at = np.clip(centres + size * offsets, 0, np.reshape(voxels.shape[:3], (3, 1)) - 1)
            return cells[at[:, 0], at[:, 1], at[:, 2]]

        values = around(_CELLS)
        if not self.upright:
            # The axes go by how much brighter the cuboid gets along each, and point that way.
            rises = values[..., ::2].sum(axis=2) @ _CELLS.T
            ranks = np.argsort(np.argsort(abs(rises), axis=1), axis=1)
            values = around(_CELLS[ranks] * np.where(rises < 0, -1, 1)[..., None])
        return values.reshape(len(values), 27 * len(moments))
