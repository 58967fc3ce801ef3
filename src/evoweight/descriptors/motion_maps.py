"""Where a body moves, seen from the front, the side and above, at the start, the middle and the end."""

from typing import Literal

import numpy as np
from scipy import ndimage

from evoweight.descriptors.body import Body, BodyDescriptor
from evoweight.descriptors.descriptor import Described, Effort

_HIGH, _WIDE, _PHASES, _BLUR = 64, 48, 3, 3


class MotionMaps(BodyDescriptor):
    effort = Effort(0.01, mb_a_thread=100)
    sentence = "evoweight's own form of depth motion maps [@chen2013], in three views and three phases"

    kind: Literal["motion_maps"] = "motion_maps"

    def whole_length(self, size: int) -> int:
        return 3 * _PHASES * _HIGH * _WIDE // 4

    def describe_body(self, body: Body) -> Described:
        """Each map sums to 1, unless nothing moves."""
        time, row, column = np.nonzero(body.nearness)
        shares = (
            body.rows[row] / 1.5 + 0.55,
            body.columns[column] / 1.2 + 0.5,
            body.nearness[time, row, column] / 10,
        )
        y, x, z = (
            (own * side).astype(int).clip(0, side - 1)
            for own, side in zip(shares, (_HIGH, _WIDE, _WIDE), strict=True)
        )
        phases = np.maximum(0, 1 - abs(body.times * _PHASES - 0.5 - np.arange(_PHASES)[:, None]))
        maps = []
        for down, across, value in (y, x, 2 * z / _WIDE), (y, z, 1), (z, x, 1):
            seen = np.zeros((len(body.times), _HIGH, _WIDE), np.float32)
            seen[time, down, across] = value
            moved = np.tensordot(phases, abs(np.diff(seen, axis=0, prepend=seen[:1])), 1)
            blurred = ndimage.gaussian_filter(moved, (0, _BLUR, _BLUR))[:, ::2, ::2]
            maps.append(blurred / (blurred.sum(axis=(1, 2), keepdims=True) + 1e-9))
        return Described(whole=np.ravel(maps))
