"""The files of Zeiss, Nikon and Leica. One file may hold several scenes, each an image of its own."""

from collections.abc import Mapping
from contextlib import closing
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any
from xml.etree import ElementTree

import numpy as np

from evoweight.data.media.planes import Plane, Scan, distinct_names, planes_in, refuse_huge
from evoweight.support.extras import from_extra

_MICROMETRES = 1e6
_SMALLEST_LEVEL, _CZI_CACHE_BYTES = 256, 100_000_000


def czi_scenes(path: Path) -> int:
    with closing(_czi(path)) as file:
        return len(file.scenes_bounding_rectangle) or 1


def czi_scan(path: Path, scene: int) -> Scan:
    """It is read region by region, as it may be a whole slide. Each level halves the one before."""
    file, lock = _czi(path), Lock()
    scenes = sorted(file.scenes_bounding_rectangle.items())
    number, (left, top, width, height) = scenes[scene] if scenes else (None, file.total_bounding_rectangle)
    spans = {axis: range(*file.total_bounding_box[axis]) for axis in "TZC"}
    metadata = ElementTree.fromstring(file.raw_metadata)
    names = [
        each.get("Name") for each in metadata.iterfind(".//Information/Image/Dimensions/Channels/Channel")
    ]
    sizes = (metadata.findtext(f".//Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "ZYX")
    spacing = tuple(_MICROMETRES * float(size or 0) for size in sizes)
    # Glass that was not scanned is white in a colour image.
    glass = (float(all(kind.startswith("Bgr") for kind in file.pixel_types.values())),) * 3

    def read(level: int, rows: slice, columns: slice) -> list[Plane]:
        x, y = columns.start << level, rows.start << level
        area = (left + x, top + y, (columns.stop << level) - x, (rows.stop << level) - y)
        counts = tuple(map(len, spans.values()))
        refuse_huge(area[3] >> level, area[2] >> level, (area[2] * area[3] >> 2 * level) * prod(counts))
        with lock:
            places = (
                {a: of[i] for (a, of), i in zip(spans.items(), at, strict=True)} for at in np.ndindex(counts)
            )
            values = np.stack([file.read(area, place, number, 0.5**level, None, glass) for place in places])
        values = values.reshape(*counts, *values.shape[1:])[..., ::-1]
        return planes_in(values, "TZCYXS", stain_names=distinct_names(names), spacing=spacing)

    levels = range(max(1, (min(height, width) // _SMALLEST_LEVEL).bit_length()))
    return Scan([(height >> level, width >> level) for level in levels], read)


def _czi(path: Path) -> Any:
    with from_extra("microscopes", "CZI"):
        from pylibCZIrw import czi

    return czi.CziReader(str(path), cache_options=czi.CacheOptions(czi.CacheType.Standard, _CZI_CACHE_BYTES))


def nd2_scenes(path: Path) -> int:
    with _nd2(path) as file:
        return file.sizes.get("P", 1)


def nd2_scan(path: Path, scene: int) -> Scan:
    with _nd2(path) as file:
        _refuse_huge(dict(file.sizes, P=1))
        values = np.array(file.asarray(scene if "P" in file.sizes else None))
        channels = () if file.is_legacy else file.metadata.channels or ()
        names, spacing = distinct_names(each.channel.name for each in channels), file.voxel_size()[::-1]
        axes = "".join(file.sizes)
    return Scan.of(planes_in(values, axes, stain_names=names, spacing=spacing))


def _nd2(path: Path) -> Any:
    with from_extra("microscopes", "ND2"):
        import nd2

    return nd2.ND2File(path)


def lif_scenes(path: Path) -> int:
    with _lif(path) as file:
        return len(file.images)


def lif_scan(path: Path, scene: int) -> Scan:
    with _lif(path) as file:
        image = file.images[scene]
        # A scan across the depth is a picture too.
        axes = ["Y" if axis == "Z" and "Y" not in image.dims else axis[0] for axis in image.dims]
        _refuse_huge(dict(zip(axes, image.shape, strict=True)))
        places = {axis: image.coords.get(dim, ()) for axis, dim in zip(axes, image.dims, strict=True)}
        steps = (np.diff(places.get(axis, ())[:2]).sum() for axis in "ZYX")
        spacing = tuple(_MICROMETRES * abs(float(step)) for step in steps)
        return Scan.of(planes_in(image.asarray(), "".join(axes), spacing=spacing))


def _lif(path: Path) -> Any:
    with from_extra("microscopes", "LIF"):
        import liffile

    return liffile.LifFile(path)


def _refuse_huge(sizes: Mapping[str, int]) -> None:
    refuse_huge(sizes.get("Y", 1), sizes.get("X", 1), prod(sizes.values()))
