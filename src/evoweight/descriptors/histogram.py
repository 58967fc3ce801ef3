"""How often each colour, or each level of each band, occurs."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelHistogram, with_bands

_LEVELS_OF_A_COLOUR, _LEVELS_OF_A_BAND = 8, 64


class Histogram(PixelHistogram):
    """Three bands get 8 x 8 x 8 bins. Any other number of bands gets 64 bins for each."""

    sees_colour, effort = True, Effort(0.01)
    sentence = "a histogram of their colours or levels"

    kind: Literal["histogram"] = "histogram"
    bands: PositiveInt = 3
    """The number of channels in the images. 1 makes them grey."""

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        """Three bands are binned together, and any other number each by itself. The bins sum to 1."""
        levels = _LEVELS_OF_A_COLOUR if self.bands == 3 else _LEVELS_OF_A_BAND
        bins = np.minimum(with_bands(pixels, self.bands) * levels, levels - 1).astype(np.int16)
        planes = [bins[..., band][inside] for band in range(self.bands)]
        if self.bands == 3:
            counts = np.bincount((planes[0] * levels + planes[1]) * levels + planes[2], minlength=levels**3)
        else:
            counts = np.concatenate([np.bincount(plane, minlength=levels) for plane in planes])
        return Described(whole=counts / max(1, counts.sum()))
