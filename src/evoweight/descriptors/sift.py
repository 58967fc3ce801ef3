"""RootSIFT (Arandjelovic and Zisserman 2012), on PHOW's dense grid."""

from typing import Literal

import numpy as np

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.phow import Phow
from evoweight.descriptors.turning import Turnable, orders_of

_ANGLES = np.arange(8) * np.pi / 4 - np.pi / 8
# Edges of one slant, and less so gradients of one direction.
_PATTERN = np.tile(np.cos(2 * _ANGLES) + np.cos(_ANGLES), 16)


class Sift(Turnable, Phow):
    """The square roots of PHOW's descriptors, after scaling them to a sum of 1. It ignores brightness."""

    effort = Effort(0.04, kept_mb=5.3e-4)
    sentence = "dense RootSIFT [@arandjelovic2012] with bins of {sizes} pixels at a step of {step}"
    encoding = {"encoder": "fisher", "words": 128, "grids": (1,), "position": "xy"}

    kind: Literal["sift"] = "sift"  # type: ignore[assignment]
    upright: bool = True
    """`false` makes a patch count the same however the image is flipped or turned by quarters."""

    @property
    def sees_brightness(self) -> bool:
        return False

    def describe_upright(self, pixels: np.ndarray) -> Described:
        from evoweight.descriptors.patch_kernels import fill_roots_of_shares

        levels, positions, _ = Phow.describe(self, pixels)
        fill_roots_of_shares(levels, vectors := np.empty(levels.shape, np.float32))
        return Described(vectors, positions)

    def turning(self) -> tuple[np.ndarray, np.ndarray]:
        return orders_of(4, 8, directions=True), _PATTERN
