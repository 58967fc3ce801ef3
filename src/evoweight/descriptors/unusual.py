"""The few places that are least like the rest of their image (Reed and Yu 1990)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.curves import Curves
from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import only_inside
from evoweight.descriptors.stains import Picture

_LEAST_KEPT, _DAMPING = 16, 0.02


class Unusual(Curves):
    """The slopes and curvatures of `curves`, at the places with the greatest Mahalanobis distance from the
    image's own mean. So a small defect does not drown in the rest.
    """

    effort, sees_place = Effort(0.03, 0.004, kept_mb=1.3e-4), False
    sentence = (
        "the slope and curvatures at the {share:.0%} of places that are least like the rest of the image"
    )
    encoding = Curves.encoding | {"words": 16, "components": 24, "softness": 2}

    kind: Literal["unusual"] = "unusual"  # type: ignore[assignment]
    picture: Picture = "logarithm"
    sigmas: Annotated[tuple[Annotated[float, Field(ge=0.5, le=64)], ...], Field(min_length=1)] = (
        0.7,
        1.4,
        2.8,
        5.6,
    )
    points: Annotated[int, Field(ge=16)] = 6000
    """About how many places are looked at, unless the image has fewer pixels."""
    share: Annotated[float, Field(gt=0, le=1)] = 0.03
    """The share of them that is kept."""

    def describe(self, pixels: np.ndarray) -> Described:
        return self._oddest(super().describe(pixels))

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        return self._oddest(only_inside(super().describe(pixels), inside))

    def _oddest(self, found: Described) -> Described:
        if (count := max(_LEAST_KEPT, round(self.share * len(found.vectors)))) >= len(found.vectors):
            return found
        centred = found.vectors - found.vectors.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        whitened = centred @ (axes / np.sqrt(abs(variances) + _DAMPING * variances.mean() + 1e-12))
        kept = np.sort(np.argpartition(-np.einsum("ij,ij->i", whitened, whitened), count)[:count])
        return Described(found.vectors[kept], found.positions[kept])
