"""The part of an image that counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evoweight.data.media.decoding import planes_of
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.planes import Plane
from evoweight.support.errors import InputError, some


def image_and_mask(sample: Any) -> tuple[Any, Any]:
    """The image and its mask, if any, from an image alone, an excerpt, or (image, mask)."""
    if isinstance(sample, Excerpt):
        return sample.path, sample.mask
    return sample if isinstance(sample, tuple) and len(sample) == 2 else (sample, None)


def refuse_unmasked(samples: Sequence[Any]) -> None:
    if bare := [name_of(sample) for sample in samples if image_and_mask(sample)[1] is None]:
        raise InputError(
            f"the model was trained with masks, but there is none for {some(bare)}. "
            "Give a sheet with the columns 'path' and 'mask', or in Python (image, mask)."
        )


def read_mask(mask: Any) -> np.ndarray:
    """True wherever it is neither black nor transparent."""
    try:
        plane, *others = planes_of(mask)
        inside = (plane.values != 0).any(axis=2) & (True if plane.alpha is None else plane.alpha[..., 0] > 0)
        if others or not inside.any():
            raise InputError("holds several planes" if others else "is black all over, so nothing is inside")
    except InputError as error:
        raise InputError(f"its mask, {name_of(mask)}: {error}") from None
    return inside


def box_of(inside: np.ndarray) -> tuple[slice, slice]:
    rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def masked(plane: Plane, inside: np.ndarray) -> Plane:
    """Cut the plane to the mask's box.

    The rest of the box gets the mean of the inside, so that nothing of it shows.
    """
    if inside.shape != plane.values.shape[:2]:
        sizes = (f"{shape[1]} x {shape[0]}" for shape in (plane.values.shape, inside.shape))
        raise InputError("it has {} pixels, but its mask has {}".format(*sizes))
    box = box_of(inside)

    def filled(values: np.ndarray) -> np.ndarray:
        return np.where(inside[box][..., None], values[box], values[inside].mean(axis=0, dtype=np.float64))

    return plane._replace(
        values=filled(plane.values), alpha=None if plane.alpha is None else filled(plane.alpha)
    )


def mask_for(sample: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    """The sample's mask, cut as its image is and brought to that image's present shape."""
    if (mask := image_and_mask(sample)[1]) is None:
        return None
    inside = read_mask(mask)
    inside = inside[box_of(inside)]
    centres = ((np.arange(new) + 0.5) * old / new for new, old in zip(shape, inside.shape, strict=False))
    return inside[np.ix_(*(along.astype(np.intp) for along in centres))]
