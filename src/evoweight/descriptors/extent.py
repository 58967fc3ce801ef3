"""How large an image or an object is, in its own pixels."""

from typing import Literal

import numpy as np

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelSummary


class Extent(PixelSummary):
    """The logarithms of the area, of the longer side and of the shorter one. With a mask, the area is that
    of its inside.
    """

    effort = Effort(0.001)
    sentence = "their size in pixels"

    kind: Literal["extent"] = "extent"

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        return Described(whole=np.log([int(inside.sum()) or 1, max(inside.shape), min(inside.shape)]))
