"""NIfTI and NRRD, the volumes of medical scanners. A fourth axis is taken for channels."""

from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.media.planes import Plane, axial_planes, refuse_huge
from evoweight.support.errors import InputError

MOST_CHANNELS = 16
_MICROMETRES = {"meter": 1e6, "micron": 1}
_MILLIMETRE = 1000


def nifti_planes(path: Path) -> list[Plane]:
    import nibabel  # Slow to import.

    scan: Any = nibabel.load(path)
    shape = _checked((*scan.shape, 1, 1)[:3], prod(scan.shape[3:]))
    unit = _MICROMETRES.get(scan.header.get_xyzt_units()[0], _MILLIMETRE)
    values = np.asarray(scan.dataobj).reshape(shape)
    return axial_planes(values, _from_right_and_front(scan.affine[:3, :3].T) * unit)


def nrrd_planes(path: Path) -> list[Plane]:
    import nrrd

    header = nrrd.read_header(str(path))
    if {"data file", "datafile"} & header.keys():
        raise InputError("its values lie in another file. Save it as one .nrrd file.")
    sizes = header["sizes"].tolist()
    _checked(tuple(sizes[-3:]), prod(sizes[:-3]))
    values = np.moveaxis(nrrd.read(str(path))[0].reshape(-1, *sizes[-3:]), 0, -1)
    steps = np.array(
        header.get("space directions", np.diag(header.get("spacings", [1] * 3)[-3:]))[-3:], float
    )
    is_from_right = header.get("space", "").lower() in ("ras", "right-anterior-superior")
    return axial_planes(
        values, (_from_right_and_front(steps) if is_from_right else steps[:, ::-1]) * _MILLIMETRE
    )


def _from_right_and_front(steps: np.ndarray) -> np.ndarray:
    return steps[:, ::-1] * (1, -1, -1)


def _checked(space: tuple[int, ...], channels: int) -> tuple[int, ...]:
    if channels > MOST_CHANNELS:
        raise InputError(
            f"it holds {channels} volumes, and the limit is {MOST_CHANNELS}, which are read as channels. "
            "Save one time point, or their mean."
        )
    refuse_huge(space[1], space[0], prod(space) * channels)
    return (*space, channels)
