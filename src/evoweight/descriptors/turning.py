"""Descriptors that no flip or quarter turn of the image changes.

Each of those eight ways only reorders a descriptor's values. Every descriptor is put in the way that fits one
fixed pattern best, so all eight count for the same word. That pools over them at the cost of one.
"""

import numpy as np


def orders_of(side: int, depth: int, directions: bool) -> np.ndarray:
    """(8, values), for `side` x `side` cells, row by row, of `depth` values.

    With `directions`, those are gradient directions, from the x axis towards the y axis, and turn too.
    """
    places, own = np.arange(side * side * depth).reshape(side, side, depth), np.arange(depth)
    mirrored, transposed = ((axis - own) % depth if directions else own for axis in (depth // 2, depth // 4))
    orders = []
    for _ in range(4):
        orders.append(places := places[:, ::-1][..., mirrored])
        orders.append(places := places.swapaxes(0, 1)[..., transposed])
    return np.reshape(orders, (8, -1))


def turn_alike(vectors: np.ndarray, orders: np.ndarray, pattern: np.ndarray) -> None:
    from evoweight.descriptors.patch_kernels import reorder

    fits = vectors @ pattern.astype(np.float32)[np.argsort(orders, axis=1)].T
    reorder(vectors, orders.astype(np.uint64, order="C"), fits)
