"""Descriptors that no flip or quarter turn of the image changes.

Each of those eight ways only reorders a descriptor's values. Every descriptor is put in the way that fits one
fixed pattern best, so all eight count for the same word. That pools over them at the cost of one.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import scipy

from evoweight.descriptors.descriptor import Described, Shared
from evoweight.descriptors.pixels import PixelDescriptor


@cache
def orders_of(side: int, depth: int, directions: bool) -> np.ndarray:
    """The eight orders of a descriptor's values.

    It has `side` x `side` cells, row by row, of `depth` values. With `directions`, those are gradient
    directions, from the x axis towards the y axis, and turn too.
    """
    places, own = np.arange(side * side * depth).reshape(side, side, depth), np.arange(depth)
    mirrored, transposed = ((axis - own) % depth if directions else own for axis in (depth // 2, depth // 4))
    orders = []
    for _ in range(4):
        orders.append(places := places[:, ::-1][..., mirrored])
        orders.append(places := places.swapaxes(0, 1)[..., transposed])
    return np.reshape(orders, (8, -1))


def in_turned_copies(describe: Callable[[np.ndarray], Described], grey: np.ndarray, turns: int) -> Described:
    """The descriptors of copies turned evenly within a quarter turn, at their places in the image."""
    found, centre = [describe(grey)], (np.array(grey.shape) - 1) / 2
    for angle in np.arange(1, turns) * np.pi / 2 / turns:
        back = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        copy = scipy.ndimage.affine_transform(grey, back, centre - back @ centre, order=1, mode="nearest")
        vectors, positions, _ = describe(copy)
        places = ((positions[:, ::-1] - 0.5) * grey.shape @ back.T / grey.shape + 0.5)[:, ::-1]
        is_within = ((places >= 0) & (places <= 1)).all(axis=1)
        found.append(Described(vectors[is_within], places[is_within]))
    if turns == 1:
        return found[0]
    return Described(
        np.vstack([each.vectors for each in found]), np.vstack([each.positions for each in found])
    )


class Turnable(PixelDescriptor):
    """A subclass has the key `upright`, and gives `describe_upright` and `turning`."""

    is_dense = True

    def describe_upright(self, pixels: np.ndarray) -> Described:
        raise NotImplementedError

    def turning(self) -> tuple[np.ndarray, np.ndarray]:
        """The eight orders, and the pattern."""
        raise NotImplementedError

    def describe(self, pixels: np.ndarray) -> Described:
        found = self.describe_upright(pixels)
        return found if dict(self)["upright"] else self._turned(found)

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        if shared is None or dict(self)["upright"]:
            return super().extract(sample, shared)
        return self._turned(shared.described(self.model_copy(update={"upright": True}), sample))

    def _turned(self, found: Described) -> Described:
        from evoweight.descriptors.patch_kernels import reordered

        orders, pattern = self.turning()
        fits = found.vectors @ pattern.astype(np.float32)[np.argsort(orders, axis=1)].T
        return found._replace(vectors=reordered(found.vectors, orders.astype(np.uint32, order="C"), fits))
