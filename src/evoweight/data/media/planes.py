"""What a decoder returns: an image file's values, at their full depth."""

from typing import NamedTuple

import numpy as np

from evoweight.support.errors import InputError

MOST_PIXELS = 170_000_000
MOST_VALUES = 2_000_000_000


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


def refuse_huge(height: int, width: int, values: int) -> None:
    """Call with the header's numbers, before any memory is spent."""
    if height * width > MOST_PIXELS or values > MOST_VALUES:
        raise InputError(
            f"{width} x {height} pixels and {values:,} values in all; the limits are {MOST_PIXELS:,} pixels "
            f"and {MOST_VALUES:,} values. Cut it into tiles, or shrink it."
        )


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
