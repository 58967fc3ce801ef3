"""What a decoder returns: an image file's values, at their full depth."""

from collections.abc import Callable, Iterable
from itertools import permutations
from math import prod
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.media.excerpt import Box
from evoweight.support.errors import InputError

MOST_PIXELS = 170_000_000
MOST_VALUES = 2_000_000_000
KEPT_BYTES = 240_000_000
"""Of images that are decoded for their regions. The last three are kept however large they are."""


class Plane(NamedTuple):
    values: np.ndarray
    """(height, width, channels), upright."""
    is_rgb: bool
    alpha: np.ndarray | None = None
    """(height, width, 1), from 0 to 1."""
    note: str = ""
    """A warning, as in `Finding`."""
    stain_names: tuple[str, ...] = ()
    """The channels' names, if the file gives each its own."""
    patient: str = ""
    study: str = ""
    spacing: tuple[float, ...] = (0, 0, 0)
    """Micrometres from one slice, row and column to the next. 0 is not known."""
    place: tuple[tuple[str, int], ...] = ()
    """Its number along each further axis: Z for depth, T for time, and any other letter if unknown."""
    stored: np.ndarray | None = None
    """(height, width): the file's own numbers, where `values` are how it shows them."""

    def cropped(self, rows: slice, columns: slice) -> "Plane":
        parts = {name: getattr(self, name) for name in ("values", "alpha", "stored")}
        return self._replace(
            **{name: part[rows, columns] for name, part in parts.items() if part is not None}
        )


class Scan(NamedTuple):
    """An image that is read region by region, whether it lies in memory or stays on the disk."""

    sizes: list[tuple[int, int]]
    """The height and width of each level of its pyramid, the largest first."""
    read: Callable[[int, slice, slice], list[Plane]]
    """It takes a level, and rows and columns of that level."""
    held: int = 0
    """Its bytes in memory."""

    @classmethod
    def of(cls, planes: list[Plane]) -> "Scan":
        if not planes:
            raise InputError("cannot be read as an image (it holds none)")
        size = planes[0].values.shape[:2]

        def read(level: int, rows: slice, columns: slice) -> list[Plane]:
            # Pages may differ in size.
            return (
                planes
                if Box.of(rows, columns) == (0, 0, *size[::-1])
                else [p.cropped(rows, columns) for p in planes]
            )

        return cls([size], read, sum(plane.values.nbytes for plane in planes))

    def whole(self, level: int = 0) -> list[Plane]:
        return self.region(Box(0, 0, *self.sizes[0][::-1]), level)

    def region(self, box: Box, level: int = 0) -> list[Plane]:
        scales = np.divide(self.sizes[level], self.sizes[0])[::-1].tolist() * 2
        xmin, ymin, xmax, ymax = (round(edge * scale) for edge, scale in zip(box, scales, strict=True))
        planes = self.read(level, slice(ymin, max(ymax, ymin + 1)), slice(xmin, max(xmax, xmin + 1)))
        if not level:
            return planes
        return [
            plane._replace(spacing=tuple(np.divide(plane.spacing, (1, *scales[:2][::-1])).tolist()))
            for plane in planes
        ]


def refuse_huge(height: int, width: int, values: int) -> None:
    """Call with the header's numbers, before any memory is spent."""
    if height * width > MOST_PIXELS or values > MOST_VALUES:
        raise InputError(
            f"{width} x {height} pixels and {values:,} values in all; the limits are {MOST_PIXELS:,} pixels "
            f"and {MOST_VALUES:,} values. Shrink it, or save it as a tiled TIFF and set 'tiles'."
        )


def region_of(array: Any, axes: str, rows: slice, columns: slice) -> np.ndarray:
    """From an array on the disk, with all its planes and channels."""
    height, width = rows.stop - rows.start, columns.stop - columns.start
    others = (size for axis, size in zip(axes, array.shape, strict=True) if axis not in "YX")
    refuse_huge(height, width, height * width * prod(others))
    return np.asarray(array[tuple({"Y": rows, "X": columns}.get(axis, slice(None)) for axis in axes)])


def with_gaps_filled(plane: Plane, is_gap: np.ndarray) -> Plane:
    """Pixels without a value get the mean of their channel's others."""
    if not is_gap.any():
        return plane
    if is_gap.all(axis=(0, 1)).any():
        raise InputError("all its pixels are NaN, infinite or marked as having no data")
    means = np.mean(plane.values, axis=(0, 1), where=~is_gap, dtype=np.float64).astype(plane.values.dtype)
    note = "have pixels that are NaN or marked as no data, which get the mean of the others"
    return plane._replace(values=np.where(is_gap, means, plane.values), note=note)


def with_alpha_last(values: np.ndarray, opaque: float) -> Plane:
    """A plane from values that are grey, grey and alpha, RGB or RGBA."""
    values = np.atleast_3d(values)
    if values.shape[2] in (2, 4):
        return Plane(values[..., :-1], values.shape[2] == 4, values[..., -1:] / np.float32(opaque))
    return Plane(values, values.shape[2] == 3)


def upright(values: np.ndarray, orientation: int) -> np.ndarray:
    """Undo the orientation of EXIF and TIFF, numbered 1 to 8."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    return values[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def distinct_names(names: Iterable[str | None]) -> tuple[str, ...]:
    """The names of channels. Those that do not tell them apart are none."""
    upper = tuple((name or "").strip().upper() for name in names)
    return upper if all(upper) and 1 < len(set(upper)) == len(upper) else ()


def planes_in(values: np.ndarray, axes: str, **about: Any) -> list[Plane]:
    """`axes` has a letter for each: Y and X, C for stains, S for red, green and blue, and any others."""
    for axis in "YXCS":
        if axis not in axes:
            values, axes = values[..., None], axes + axis
    values = np.moveaxis(values, [axes.index(axis) for axis in "YXCS"], range(-4, 0))
    between, bands = [axis for axis in axes if axis not in "YXCS"], values.shape[-2:]
    if bands[1] > 1:
        about["stain_names"] = ()
    return [
        Plane(
            values[index].reshape(*values.shape[-4:-2], -1),
            bands == (1, 3),
            place=tuple(zip(between, index, strict=True)),
            **about,
        )
        for index in np.ndindex(values.shape[:-4])
    ]


def axial_planes(values: np.ndarray, steps: np.ndarray, **about: Any) -> list[Plane]:
    """A scan's slices from the feet up, as seen from below, however it was stored.

    `values` have three axes in space and one of channels. `steps` has a row for each of the three: how many
    micrometres a voxel goes towards the head, the back and the patient's left.
    """
    lengths = np.linalg.norm(steps, axis=1)
    order = list(
        max(permutations(range(3)), key=lambda axes: np.sum(abs(steps[axes, range(3)]) / lengths[[*axes]]))
    )
    turned = np.flip(values.transpose(*order, 3), tuple(np.flatnonzero(steps[order, range(3)] < 0).tolist()))
    return planes_in(turned, "ZYXC", spacing=tuple(lengths[order].tolist()), **about)
