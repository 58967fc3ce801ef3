"""Local ternary patterns on three orthogonal planes (Zhao and Pietikainen 2007)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.voxels import VoxelDescriptor


class ThreePlanes(VoxelDescriptor):
    """The slices along each axis give uniform patterns of 8 points, at radius 1 and 2. Bands are averaged."""

    effort = Effort(0.05)
    sentence = "local ternary patterns [@tan2010] on three planes"

    kind: Literal["three_planes"] = "three_planes"
    threshold: Annotated[float, Field(gt=0)] = 3
    """Grey levels, of 255, within which a neighbour counts as equal."""

    def describe(self, voxels: np.ndarray) -> Described:
        from evoweight.descriptors.ternary_patterns import histograms

        counts = []
        for axis in range(3):
            slices = np.moveaxis(255 * voxels.mean(axis=3), axis, 0)
            for radius in (1, 2):
                # The slices stand below one another, and the rows at their seams do not count.
                inside = np.zeros(slices.shape, bool)
                inside[:, radius:-radius] = True
                tall = (values.reshape(-1, slices.shape[2]) for values in (slices, inside))
                counts.append(histograms(next(tall), next(tall), 8, radius, self.threshold, "u2"))
        return Described(whole=np.concatenate([found.ravel() / max(1, found[0].sum()) for found in counts]))
