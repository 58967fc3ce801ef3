"""RootSIFT (Arandjelovic and Zisserman 2012), on PHOW's dense grid."""

from typing import Literal

import numpy as np

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.phow import Phow
from evoweight.descriptors.turning import orders_of, turn_alike

_ORDERS = orders_of(4, 8, directions=True)
_ANGLES = np.arange(8) * np.pi / 4 - np.pi / 8
# Edges of one slant, and less so gradients of one direction.
_PATTERN = np.tile(np.cos(2 * _ANGLES) + np.cos(_ANGLES), 16)


class Sift(Phow):
    effort = Effort(0.3, kept_mb=5.3e-4)
    sentence = "dense RootSIFT (bin sizes {sizes}, step {step})"
    encoding = {"encoder": "fisher", "words": 128, "grids": (1,), "position": "xy"}

    kind: Literal["sift"] = "sift"  # type: ignore[assignment]
    upright: bool = True

    def describe(self, pixels: np.ndarray) -> Described:
        levels, positions, _ = super().describe(pixels)
        vectors = levels.astype(np.float32)
        vectors /= np.maximum(vectors @ np.ones((128, 1), np.float32), 1)
        np.sqrt(vectors, out=vectors)
        if not self.upright:
            turn_alike(vectors, _ORDERS, _PATTERN)
        return Described(vectors, positions)
