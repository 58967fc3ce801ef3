"""PHOW: dense SIFT at several scales (Bosch et al. 2007)."""

from typing import Annotated, Literal

import numpy as np
import scipy
from pydantic import Field, PositiveInt

from evoweight.descriptors.descriptor import Described, Effort, Lengths
from evoweight.descriptors.pixels import PixelDescriptor, to_grey


class Phow(PixelDescriptor):
    """Gradients of the grey image, at four patch sizes, with VLFeat's conventions and the settings of its
    Caltech demo. Escalante et al. give no settings; these yield their 12000 terms.

    On the test image, positions equal VLFeat's, and so do over 99.9% of the bytes. The others are off by 1.
    The conversion to grey and the shrinking are not checked against MATLAB's.

    In images of over 8 bits, brightness is usually a measurement, and SIFT is blind to it. So there, each
    descriptor is scaled by the square root of its patch's brightness.
    """

    effort = Effort(0.1, kept_mb=1.3e-4)
    sentence = "dense SIFT [@bosch2007] with bins of {sizes} pixels at a step of {step}"
    encoding = {"words": 600, "grids": (2, 4)}

    kind: Literal["phow"] = "phow"
    max_height: PositiveInt | None = 480
    sizes: Lengths = (4, 6, 8, 10)
    """The sizes of a patch's cells, in pixels."""
    step: PositiveInt = 3
    """Pixels from one patch to the next."""
    contrast_threshold: Annotated[float, Field(ge=0)] = 0.005
    """A patch with less contrast becomes zeros, and is still counted."""

    def patch_side(self, height: int) -> int:
        return 4 * max(self.sizes)

    @property
    def sees_brightness(self) -> bool:
        return bool(self.images.learned and "uint8" not in self.images.learned.depths)

    def describe(self, pixels: np.ndarray) -> Described:
        from evoweight.descriptors.dense_sift import dense_sift

        grey = to_grey(pixels)
        centres, vectors = dense_sift(grey, self.sizes, self.step, self.contrast_threshold)
        if self.sees_brightness:
            columns, rows = centres.astype(np.intp).T
            levels = scipy.ndimage.uniform_filter(grey, 4 * min(self.sizes))[rows, columns]
            vectors = (vectors * np.sqrt(levels.clip(0, 1))[:, None]).astype(np.uint8)
        height, width = pixels.shape[:2]
        return Described(vectors, centres / (max(width - 1, 1), max(height - 1, 1)))
