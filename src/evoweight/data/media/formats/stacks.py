"""Images and volumes in NumPy's files. They name no axes, so a short one holds the channels."""

from pathlib import Path

import numpy as np

from evoweight.data.media.arrays import read_arrays
from evoweight.data.media.planes import Plane, Scan, planes_in, refuse_huge
from evoweight.support.errors import InputError

_MOST_CHANNELS = 7
_NAMES = ("image", "volume")


def array_scan(path: Path, scene: int) -> Scan:
    """A spacing may lie beside the array, with a size for each of its axes in space."""
    arrays = read_arrays(path, mapped=True)
    spacing = np.ravel(arrays.pop("spacing", ())).astype(float).tolist()
    if len(named := [arrays[name] for name in _NAMES if name in arrays] or list(arrays.values())) != 1:
        raise InputError(f"no array is called 'image' or 'volume'; it holds {', '.join(arrays)}")
    return Scan.of(array_planes(np.asarray(named[0]), (0, 0, 0, *spacing)[-3:]))


def array_planes(values: np.ndarray, spacing: tuple[float, ...] = (0, 0, 0)) -> list[Plane]:
    axes = axes_of(values.shape)
    refuse_huge(values.shape[axes.index("Y")], values.shape[axes.index("X")], values.size)
    is_rgb = "C" in axes and values.shape[axes.index("C")] == 3
    return planes_in(values, axes.replace("C", "S") if is_rgb else axes, spacing=spacing)


def axes_of(shape: tuple[int, ...]) -> str:
    if len(shape) > 2 and shape[-1] <= _MOST_CHANNELS:
        axes = "ZYXC"[-len(shape) :]
    elif len(shape) == 4 or (len(shape) == 3 and shape[0] <= 3):
        axes = "C" + "ZYX"[1 - len(shape) :]
    else:
        axes = "ZYX"[-len(shape) :]
    if len(shape) < 2 or len(axes) != len(shape) or not all(shape):
        raise InputError(f"its shape {shape} is that of neither an image nor a volume")
    return axes
