"""What a mask or a label image says: which pixels are inside, and which object each belongs to."""

from typing import NamedTuple

import numpy as np

from evoweight.data.media.planes import Plane
from evoweight.support.errors import InputError, listed, some

MOST_OBJECTS = 1_000_000
MOST_REGIONS = 3
"""So few values may mark the parts of one object, such as its nucleus and the rest."""
_LEAST_WHITE, _MOST_GREY = 32, 0.4

Slices = tuple[slice, ...]


class Mask(NamedTuple):
    values: np.ndarray
    """0 outside. It has two axes, or three for a volume."""
    boxes: dict[int, Slices]
    """By the value that marks each object."""

    @property
    def held(self) -> int:
        return self.values.nbytes + 300 * len(self.boxes)

    def inside(self, value: int | None = None) -> tuple[Slices, np.ndarray]:
        """The box about one object or about all, and what in that box is inside."""
        if value is not None:
            if value not in self.boxes:
                raise InputError(
                    f"it has no object {value}. Its values are {some(list(map(str, self.boxes)))}."
                )
            return self.boxes[value], self.values[self.boxes[value]] == value
        if not self.boxes:
            raise InputError("is black all over, so nothing is inside")
        if 1 < len(self.boxes) <= MOST_REGIONS and self.values.all():
            raise InputError(
                f"it leaves nothing out: its values are {listed(self.boxes)}, and none is 0. Give the sheet "
                "a column 'object' with the value that marks the inside."
            )
        box = box_of(inside := self.values != 0)
        return box, inside[box]


def mask_in(planes: list[Plane], is_lossy: bool) -> Mask:
    """Specks and soft edges are cut at half of white. In a label image, each value is an object."""
    values = np.stack(list(map(_marks, planes))) if len(planes) > 1 else _marks(planes[0])
    if not (count := np.count_nonzero(values)):
        return Mask(values, {})
    top = values.max()
    if np.count_nonzero(values == top) == count:
        return Mask(values if top >= 1 else values != 0, {max(1, int(top)): box_of(values != 0)})
    if not is_lossy and values.min() >= 0 and (values % 1 == 0).all() and (boxes := _objects(values)):
        return Mask(values, boxes)
    brightest = [
        plane.values.max(axis=2) * (1 if plane.alpha is None else plane.alpha[..., 0]) for plane in planes
    ]
    levels = np.nan_to_num(np.reshape(brightest, values.shape))
    white = levels.max()
    inside, is_grey = levels > white / 2, (levels > white / 4) & (levels < white * 0.75)
    if is_grey.sum() > _MOST_GREY * inside.sum() or (is_lossy and white < _LEAST_WHITE):
        advice = "JPEG has blurred its values. Save masks as PNG or TIFF." if is_lossy else "Is it a mask?"
        raise InputError(f"it is neither black and white nor made of numbered objects. {advice}")
    return Mask(inside, {int(white): box_of(inside)})


def box_of(inside: np.ndarray) -> Slices:
    axes = range(inside.ndim)
    used = (np.flatnonzero(inside.any(axis=tuple(other for other in axes if other != axis))) for axis in axes)
    return tuple(slice(int(along[0]), int(along[-1]) + 1) for along in used)


def _marks(plane: Plane) -> np.ndarray:
    """A number for each pixel. A palette, or ImageJ's inverted table, only says how to show those numbers."""
    values, stored = np.nan_to_num(plane.values), plane.stored
    if stored is not None and (not values[stored == 0].any() or (values == 255 - stored[..., None]).all()):
        marks = stored
    elif (values == values[..., :1]).all():
        marks = values[..., 0]
    else:
        marks = values @ 256 ** np.arange(values.shape[2])[::-1]
    return marks if plane.alpha is None else marks * (plane.alpha[..., 0] > 0)


def _objects(values: np.ndarray) -> dict[int, Slices]:
    """Nothing, if the values are specks or a soft edge: most of those are nowhere three pixels thick."""
    from scipy import ndimage  # Slow to import.

    marks = np.unique(values[values != 0])
    if len(marks) > MOST_OBJECTS:
        raise InputError(f"it has {len(marks):,} objects, and the limit is {MOST_OBJECTS:,}")
    centre = values[..., 1:-1, 1:-1]
    is_deep = centre != 0
    for rows, columns in ((0, 1), (2, 1), (1, 0), (1, 2)):
        is_deep &= centre == values[..., rows : rows + centre.shape[-2], columns : columns + centre.shape[-1]]
    are_numbered = marks[-1] == len(marks) and marks[-1] != 255
    if not are_numbered and len(np.unique(centre[is_deep])) <= len(marks) / 2:
        return {}
    boxes = ndimage.find_objects(np.searchsorted(marks, values, "right"))
    return dict(zip(map(int, marks), boxes, strict=True))
