"""The strongest edges, lines and spots of an image, however few they are."""

from typing import Literal

import numpy as np

from evoweight.descriptors.derivatives import Derivatives, grid_of
from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelSummary, to_grey
from evoweight.descriptors.stains import Picture

_SIGMAS = (0.8, 1.6, 3.2, 6.4)
_QUANTILES = np.array([0, 0.003, 0.03, 0.5, 0.97, 0.997, 1, 0.25, 0.75])
_FAINT = 0.004


class Spots(PixelSummary):
    """At four scales, the slope, the two main curvatures and their difference are each pooled by seven
    quantiles, from the least to the greatest. The four outermost also count against the usual spread.
    """

    effort = Effort(0.12, 0.001)
    sentence = "the extremes and quantiles of their slopes and curvatures at four scales"

    kind: Literal["spots"] = "spots"
    picture: Picture = "logarithm"

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        grey, pooled = to_grey(pixels), []
        for sigma in _SIGMAS:
            found = Derivatives.of(grey, sigma, step := max(1, int(sigma / 1.5)))
            counted = inside[np.ix_(*(grid_of(side, step) for side in grey.shape))]
            # The image's own edges would be its strongest lines.
            if margin := min(int(2 * sigma / step), min(counted.shape) // 4):
                counted[:margin] = counted[-margin:] = counted[:, :margin] = counted[:, -margin:] = False
            largest, least = found.curvatures
            for plane in (found.slope, largest, least, (largest - least) / 2):
                values = np.sort(plane[counted] if counted.any() else plane.ravel())
                *levels, low, high = values[(_QUANTILES * (len(values) - 1)).astype(int)]
                outermost = np.take(levels, [0, 1, -2, -1]) - levels[3]
                pooled += [np.divide(levels, _FAINT), outermost / (high - low + _FAINT / 10)]
        return Described(whole=np.arcsinh(np.concatenate(pooled)))
