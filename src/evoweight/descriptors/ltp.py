"""Local ternary patterns (Tan and Triggs)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelHistogram, grey_levels

NEIGHBOURHOODS = ((8, 1), (16, 2))
"""Points and radius."""


class Ltp(PixelHistogram):
    """The neighbourhoods are 8 points at radius 1 and 16 at radius 2. With uniform bins, that gives 604
    values.
    """

    effort = Effort(0.015)
    sentence = "local ternary patterns [@tan2010] with a threshold of {threshold:g} grey levels"

    kind: Literal["ltp"] = "ltp"
    threshold: Annotated[float, Field(gt=0)] = 3
    """Grey levels, of 255, within which a neighbour counts as equal."""
    mapping: Literal["u2", "riu2"] = "u2"
    """`u2` for uniform patterns, or `riu2` to ignore their rotation too."""

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        """Two histograms a neighbourhood. Each sums to 1, or to 0 if the image is too small."""
        from evoweight.descriptors.ternary_patterns import histograms

        levels = grey_levels(pixels)
        counts = (
            histograms(levels, inside, *around, self.threshold, self.mapping) for around in NEIGHBOURHOODS
        )
        return Described(whole=np.concatenate([found.ravel() / max(1, found[0].sum()) for found in counts]))
