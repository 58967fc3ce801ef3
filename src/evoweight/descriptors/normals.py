"""Surface normals in space and time around each moving point (after Yang and Tian's polynormals)."""

from typing import Literal

import numpy as np
from scipy import ndimage

from evoweight.descriptors.body import Body, BodyDescriptor
from evoweight.descriptors.descriptor import Described, Effort

_STEP, _LEAST_MOTION, _MOST_POINTS = 3, 0.05, 12_000
_NEIGHBOURS = (np.indices((3, 3, 3)).reshape(3, -1).T - 1) * (2, 3, 3)
_PLACE_WEIGHT = 10


class Normals(BodyDescriptor):
    effort = Effort(0.04, kept_mb=4e-4, mb_a_thread=150)
    sentence = (
        "evoweight's own form of surface normals in space and time [@yang2014] around each moving point"
    )
    encoding = {
        "encoder": "fisher",
        "words": 64,
        "grids": (1,),
        "position": "xy",
        "components": 40,
        "softness": 2,
    }

    kind: Literal["normals"] = "normals"

    def describe_body(self, body: Body) -> Described:
        """A descriptor holds the normals of 3 x 3 x 3 neighbours, and the point's place on the body."""
        if min(body.nearness.shape) < 2:
            return Described()
        slopes = np.gradient(ndimage.gaussian_filter(body.nearness, (0.7, 1.2, 1.2)))
        motion = ndimage.uniform_filter(abs(slopes[0]), (1, 5, 5))[:, ::_STEP, ::_STEP]
        points = np.argwhere(motion > _LEAST_MOTION) * (1, _STEP, _STEP)
        points = points[:: 1 + len(points) // _MOST_POINTS]
        around = np.ravel_multi_index((points[:, None] + _NEIGHBOURS).T, body.nearness.shape, mode="clip").T
        found = np.dstack([own.take(around) for own in slopes])
        normals = found / np.sqrt(np.square(found).sum(axis=2, keepdims=True) + 0.02)
        rows, columns = body.rows[points[:, 1]], body.columns[points[:, 2]]
        vectors = np.c_[
            normals.reshape(len(points), _NEIGHBOURS.size), _PLACE_WEIGHT * rows, _PLACE_WEIGHT * columns
        ]
        return Described(
            vectors.astype(np.float32), np.c_[body.times[points[:, 0]], (rows / 1.4 + 0.55).clip(0, 1)]
        )
