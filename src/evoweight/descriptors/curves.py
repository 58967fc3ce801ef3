"""An image's local shape at several scales: an edge, a line or a spot (Koenderink and van Doorn 1987)."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.banded import Banded
from evoweight.descriptors.derivatives import Derivatives, grid_of
from evoweight.descriptors.descriptor import Described, Effort

_FAINT = 0.003


class Curves(Banded):
    """For the brightness at each scale, and for each colour or stain at every second one: the value, the
    slope, the two main curvatures, the curvature along the slope, and the slope and curvature away from the
    image's centre. No turn about that centre changes them, and no flip.
    """

    effort = Effort(0.03, 0.002, kept_mb=2.4e-4)
    sentence = "the value, slope and curvatures of each band at scales of {sigmas} pixels"
    encoding = {"encoder": "fisher", "words": 64, "grids": (1,), "components": 32, "position": "radius"}
    sees_place: ClassVar[bool] = True
    """Whether the values, and the way to the centre, are part of a descriptor."""

    kind: Literal["curves"] = "curves"
    sigmas: Annotated[tuple[Annotated[float, Field(ge=0.5, le=64)], ...], Field(min_length=1)] = (
        0.6,
        1,
        2,
        4,
    )
    """The scales, in pixels."""
    points: Annotated[int, Field(ge=16)] = 3000
    """About how many descriptors an image gets, unless it has fewer pixels."""

    def patch_side(self, height: int) -> int:
        return round(4 * max(self.sigmas))

    def describe(self, pixels: np.ndarray) -> Described:
        planes = list(self.planes_of(pixels).values())
        step = max(1, round((planes[0].size / self.points) ** 0.5))
        y, x = np.meshgrid(*(grid_of(side, step) for side in planes[0].shape), indexing="ij")
        offsets = np.array([x + 0.5 - pixels.shape[1] / 2, y + 0.5 - pixels.shape[0] / 2], np.float32)
        outward = offsets / np.maximum(np.hypot(*offsets), 1e-6)
        values = [
            value
            for at, plane in enumerate(planes)
            for sigma in (self.sigmas[::-2] if at else self.sigmas)
            for value in self._shape(Derivatives.of(plane, sigma, step), outward)
        ]
        positions = (np.column_stack([x.ravel(), y.ravel()]) + 0.5) / pixels.shape[1::-1]
        return Described(np.ascontiguousarray(np.reshape(values, (len(values), -1)).T), positions)

    def _shape(self, found: Derivatives, outward: np.ndarray) -> Iterator[np.ndarray]:
        """Contrast counts by its root, so that faint and marked shapes share words."""
        slope = found.slope
        shape = [slope, *found.curvatures, found.curvature_along(found.x, found.y) / (slope * slope + 1e-6)]
        if self.sees_place:
            yield found.value
            (x, y), mean = outward, (found.xx + found.yy) / 2
            shape += [found.x * x + found.y * y, found.curvature_along(x, y) - mean]
        contrast = np.sqrt(np.square(stacked := np.array(shape)).sum(axis=0))
        yield from stacked / (2 * np.sqrt(contrast + _FAINT))
