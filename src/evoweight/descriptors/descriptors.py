"""Local descriptors that were made elsewhere, taken as they are."""

from typing import Literal

import numpy as np

from evoweight.data.layout import Grids
from evoweight.descriptors.descriptor import Described, Descriptor


class Descriptors(Descriptor):
    takes = "descriptors"
    sentence = "local descriptors made elsewhere"
    encoding = {"words": 600, "grids": (1,)}

    kind: Literal["descriptors"] = "descriptors"
    packed_bits: bool | None = None
    """Whether stored bytes are packed bits. It is needed for bytes of any length but SIFT's 128."""
    grids: Grids = (1,)
    """As for the encoder. Only a pyramid needs positions."""

    def describe(self, stored: tuple[np.ndarray, np.ndarray]) -> Described:
        return Described(*stored)
