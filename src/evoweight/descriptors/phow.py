"""PHOW: dense SIFT at several scales (Bosch et al. 2007)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from evoweight.descriptors.descriptor import Described, Effort, Sizes
from evoweight.descriptors.pixels import PixelDescriptor, to_grey


class Phow(PixelDescriptor):
    """Gradients of the grey image, at four patch sizes, with VLFeat's conventions and the settings of its
    Caltech demo. Escalante et al. give no settings; these yield their 12000 terms.

    On the test image, positions equal VLFeat's, and so do over 99.9% of the bytes. The others are off by 1.
    The conversion to grey and the shrinking are not checked against MATLAB's.
    """

    effort = Effort(0.1, kept_mb=1.3e-4)
    sentence = "dense SIFT [@bosch2007] with bins of {sizes} pixels at a step of {step}"
    encoding = {"words": 600, "grids": (2, 4)}

    kind: Literal["phow"] = "phow"
    max_height: PositiveInt | None = 480
    sizes: Sizes = (4, 6, 8, 10)
    """The sizes of a patch's cells, in pixels."""
    step: PositiveInt = 3
    """Pixels from one patch to the next."""
    contrast_threshold: Annotated[float, Field(ge=0)] = 0.005
    """A patch with less contrast becomes zeros, and is still counted."""

    def patch_side(self, height: int) -> int:
        return 4 * max(self.sizes)

    def describe(self, pixels: np.ndarray) -> Described:
        from evoweight.descriptors.dense_sift import dense_sift

        centres, vectors = dense_sift(to_grey(pixels), self.sizes, self.step, self.contrast_threshold)
        height, width = pixels.shape[:2]
        return Described(vectors, centres / (max(width - 1, 1), max(height - 1, 1)))
