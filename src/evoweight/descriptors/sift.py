"""RootSIFT (Arandjelovic and Zisserman 2012), on PHOW's dense grid."""

from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.phow import Phow
from evoweight.descriptors.pixels import to_grey
from evoweight.descriptors.turning import Turnable, in_turned_copies, orders_of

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
    turns: Annotated[int, Field(ge=1, le=16)] = 1
    """So many copies are turned evenly within a quarter turn. Without `upright`, 3 cover any angle."""
    points: Annotated[int, Field(ge=16)] | None = None
    """In a large image, the step grows so that about this many patches of each size are left."""

    @property
    def sees_brightness(self) -> bool:
        return False

    def describe_upright(self, pixels: np.ndarray) -> Described:
        from evoweight.descriptors.patch_kernels import fill_roots_of_shares

        grey = to_grey(pixels)
        step = max(self.step, round((grey.size / self.points) ** 0.5) if self.points else 1)
        describe = partial(
            Phow.describe, self if step == self.step else self.model_copy(update={"step": step})
        )
        levels, positions, _ = in_turned_copies(describe, grey, self.turns)
        fill_roots_of_shares(levels, vectors := np.empty(levels.shape, np.float32))
        return Described(vectors, positions)

    def turning(self) -> tuple[np.ndarray, np.ndarray]:
        return orders_of(4, 8, directions=True), _PATTERN
