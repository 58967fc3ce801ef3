"""OME-Zarr, a folder of chunks that is read region by region."""

from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.media.planes import Plane, Scan, distinct_names, planes_in, region_of
from evoweight.support.errors import InputError
from evoweight.support.extras import from_extra

_RGB = ["FF0000", "00FF00", "0000FF"]
_RGB_NAMES = ((), ("R", "G", "B"), ("RED", "GREEN", "BLUE"))


def zarr_scenes(path: Path) -> int:
    return len(_images(path))


def zarr_scan(path: Path, scene: int) -> Scan:
    group = _images(path)[scene]
    about = _about(group)
    pyramid, channels = about["multiscales"][0], about.get("omero", {}).get("channels", [])
    levels = [group[level["path"]] for level in pyramid["datasets"]]
    named = pyramid.get("axes") or "tczyx"[-levels[0].ndim :]
    axes = "".join((axis["name"] if isinstance(axis, dict) else axis)[0] for axis in named).upper()
    changes = pyramid["datasets"][0].get("coordinateTransformations", [])
    scale = dict(
        zip(axes, next((change["scale"] for change in changes if "scale" in change), ()), strict=False)
    )
    names = distinct_names(channel.get("label") for channel in channels)
    is_rgb = "C" in axes and levels[0].shape[axes.index("C")] == 3 and levels[0].dtype == np.uint8
    if is_rgb and (names in _RGB_NAMES or [str(each.get("color")).upper() for each in channels] == _RGB):
        axes = axes.replace("C", "S")
    spacing = tuple(float(scale.get(axis, 0)) for axis in "ZYX")

    def read(level: int, rows: slice, columns: slice) -> list[Plane]:
        return planes_in(
            region_of(levels[level], axes, rows, columns), axes, stain_names=names, spacing=spacing
        )

    return Scan([(level.shape[axes.index("Y")], level.shape[axes.index("X")]) for level in levels], read)


def _images(path: Path) -> list[Any]:
    """bioformats2raw numbers the images of a file."""
    with from_extra("slides", "OME-Zarr"):
        import zarr

    root: Any = zarr.open_group(path, mode="r")
    if "multiscales" in _about(root):
        return [root]
    if not (numbers := sorted(int(name) for name in root.group_keys() if name.isdecimal())):
        raise InputError("it is no image of OME-Zarr. For a plate, list each field's folder in a sheet.")
    return [root[str(number)] for number in numbers]


def _about(group: Any) -> Any:
    return group.attrs.get("ome", group.attrs)
