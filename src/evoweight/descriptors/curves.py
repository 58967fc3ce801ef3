"""An image's local shape at several scales: an edge, a line or a spot (Koenderink and van Doorn 1987)."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.banded import Banded
from evoweight.descriptors.derivatives import grid_of, stacked_derivatives
from evoweight.descriptors.descriptor import Described, Effort

_FAINT = 0.003


class Curves(Banded):
    """For the brightness at each scale, and for each colour or stain at every second one: the value, the
    slope, the two main curvatures, the curvature along the slope, and the slope and curvature away from the
    image's centre. No turn about that centre changes them, and no flip.
    """

    effort, is_dense = Effort(0.03, 0.002, kept_mb=2.4e-4), True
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
        """Contrast counts by its root, so that faint and marked shapes share words."""
        from evoweight.descriptors.derivative_kernels import fill_shapes

        planes = list(self.planes_of(pixels).values())
        step = max(1, round((planes[0].size / self.points) ** 0.5))
        y, x = np.meshgrid(*(np.array(grid_of(side, step)) for side in planes[0].shape), indexing="ij")
        centres = np.array([x.ravel(), y.ravel()]) + 0.5
        offsets = (centres - np.array(pixels.shape[1::-1])[:, None] / 2).astype(np.float32)
        outward = offsets / np.maximum(np.sqrt(np.square(offsets).sum(axis=0)), 1e-6)
        views = [
            (plane, sigma)
            for at, plane in enumerate(planes)
            for sigma in (self.sigmas[::-2] if at else self.sigmas)
        ]
        values = np.empty((len(views), 7 if self.sees_place else 4, x.size), np.float32)
        for (plane, sigma), out in zip(views, values, strict=True):
            fill_shapes(stacked_derivatives(plane, sigma, step).reshape(-1, x.size), outward, _FAINT, out)
        return Described(values.reshape(-1, x.size).T, centres.T / pixels.shape[1::-1])
