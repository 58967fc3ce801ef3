"""PHOW: dense SIFT at several scales (Bosch et al. 2007)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from evoweight.descriptors.descriptor import Described, Effort, Sizes
from evoweight.descriptors.pixels import PixelDescriptor, to_grey


class Phow(PixelDescriptor):
    effort = Effort(0.1, kept_mb=1.3e-4)
    sentence = "dense SIFT [@bosch2007] with bins of {sizes} pixels at a step of {step}"
    encoding = {"words": 600, "grids": (2, 4)}

    kind: Literal["phow"] = "phow"
    max_height: PositiveInt | None = 480
    sizes: Sizes = (4, 6, 8, 10)
    step: PositiveInt = 3
    contrast_threshold: Annotated[float, Field(ge=0)] = 0.005

    def patch_side(self, height: int) -> int:
        return 4 * max(self.sizes)

    def describe(self, pixels: np.ndarray) -> Described:
        from evoweight.descriptors.dense_sift import dense_sift

        centres, vectors = dense_sift(to_grey(pixels), self.sizes, self.step, self.contrast_threshold)
        height, width = pixels.shape[:2]
        return Described(vectors, centres / (max(width - 1, 1), max(height - 1, 1)))
