"""How often each level of each band occurs in a volume."""

from typing import Literal

import numpy as np

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.voxels import VoxelDescriptor

_LEVELS = 32


class VoxelHistogram(VoxelDescriptor):
    """Each band gets 32 bins."""

    effort, sentence = Effort(0.01), "a histogram of their levels"

    kind: Literal["voxel_histogram"] = "voxel_histogram"

    def describe(self, voxels: np.ndarray) -> Described:
        bins = np.minimum(voxels * _LEVELS, _LEVELS - 1).astype(int) + _LEVELS * np.arange(voxels.shape[3])
        return Described(whole=np.bincount(bins.ravel(), minlength=_LEVELS * voxels.shape[3]) / bins.size)
