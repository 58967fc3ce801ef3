"""The local shape of a volume at several scales: a sheet, a tube or a blob (Frangi et al. 1998)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.derivatives import gaussian
from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.voxels import LocalVoxelDescriptor, filtered, positions_of

_ORDERS = [orders for orders in np.ndindex(3, 3, 3) if sum(orders) <= 2]
_UNITS = np.eye(3, dtype=int)


class Volume(LocalVoxelDescriptor):
    """For each band and scale: the value, the slope, the three main curvatures, and the curvature along the
    slope. No turn or flip of the volume changes them.
    """

    effort = Effort(0.5, 0.004, kept_mb=1.2e-4)
    sentence = "the value, slope and curvatures at scales of {sigmas} voxels"
    encoding = {"words": 200, "grids": (1,)}

    kind: Literal["volume"] = "volume"
    sigmas: Annotated[tuple[Annotated[float, Field(ge=0.5)], ...], Field(min_length=1)] = (0.7, 1.4, 2.8)
    """The scales, in voxels."""

    def describe(self, voxels: np.ndarray) -> Described:
        places, bands = self.places(voxels), np.ascontiguousarray(np.moveaxis(voxels, 3, 0))
        vectors = np.hstack([local_shape(band, sigma, places) for band in bands for sigma in self.sigmas])
        return Described(vectors, positions_of(places, voxels.shape))


def local_shape(grey: np.ndarray, sigma: float, places: tuple[np.ndarray, ...]) -> np.ndarray:
    derivatives: dict[tuple[int, ...], np.ndarray] = {(): grey}
    for axis in range(3):
        begun = dict.fromkeys(orders[: axis + 1] for orders in _ORDERS)
        derivatives = {o: filtered(derivatives[o[:-1]], *[()] * axis, gaussian(sigma, o[-1])) for o in begun}
    at = {orders: values[places] for orders, values in derivatives.items()}
    slopes = np.column_stack([at[tuple(unit)] for unit in _UNITS])
    bends = np.stack([at[tuple(one + other)] for one in _UNITS for other in _UNITS], axis=1).reshape(-1, 3, 3)
    steepness = np.linalg.norm(slopes, axis=1)
    along = np.einsum("ni,nij,nj->n", slopes, bends, slopes) / (np.square(steepness) + 1e-6)
    return np.column_stack([at[0, 0, 0] / 2, steepness, np.linalg.eigvalsh(bends), along]).astype(np.float32)
