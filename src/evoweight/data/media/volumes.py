"""Volumes as descriptors see them: (depth, height, width, bands) from 0 to 1, in voxels that are cubes."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.media.excerpt import Box, Excerpt, name_of
from evoweight.data.media.formats.stacks import array_planes
from evoweight.data.media.intensity import chosen_bands, ranges_of, to_unit_range
from evoweight.data.media.kinds import Finding, ImageSettings, digest_of, is_dicom
from evoweight.data.media.masks import mask_in
from evoweight.data.media.planes import Plane, with_gaps_filled
from evoweight.data.media.regions import Cut, cut_out, scan_of
from evoweight.support.errors import InputError

USUAL_SIDE, LARGEST_SIDE = 64, 256
"""Of a cube with as many voxels as a volume is brought to."""
_LEAST_PAGES = 8
"""Fewer pages of an unnamed axis may as well be channels."""
_NEARLY_THE_SAME, _SAMPLED_SLICES = 0.06, 16


class _Stored(NamedTuple):
    slices: list[Plane]
    inside: np.ndarray | None
    type: np.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.slices), *self.slices[0].values.shape[:2]

    @property
    def spacing(self) -> np.ndarray:
        """Unless the file gives all three, voxels count as cubes."""
        given = np.array(self.slices[0].spacing, float)
        return given if (given > 0).all() and np.isfinite(given).all() else np.ones(3)


def read(sample: Any, images: ImageSettings) -> np.ndarray:
    """It keeps its real proportions, and gets the volume of a cube whose side is `images.size`."""
    try:
        stored = _stored(sample, images)
        shape = _even_shape(stored, images.size)
        values = _resampled([plane.values for plane in stored.slices], shape)
        tall = stored.slices[0]._replace(values=values.reshape(-1, *values.shape[2:]))
        voxels = to_unit_range(tall, stored.type, images).reshape(values.shape)
    except InputError as error:
        raise InputError(f"{name_of(sample)}: {error}") from None
    return voxels if stored.inside is None else voxels * _resampled(list(stored.inside[..., None]), shape)


def inspect(sample: Any, images: ImageSettings) -> Finding:
    try:
        stored = _stored(sample, images)
        _even_shape(stored, images.size)
        few = [plane.values for plane in stored.slices[:: max(1, len(stored.slices) // _SAMPLED_SLICES)]]
        tall = stored.slices[0]._replace(values=np.vstack(few))
        to_unit_range(tall._replace(values=few[len(few) // 2]), stored.type, images)
    except InputError as error:
        raise InputError(f"{name_of(sample)}: {error}") from None
    content = f"{stored.shape} {stored.inside is None or digest_of(stored.inside)}"
    for plane in stored.slices:
        content = digest_of(plane.values, content)
    darkest, brightest = (
        float(end([end(plane.values) for plane in stored.slices])) for end in (np.min, np.max)
    )
    return Finding(
        stored.type.name,
        darkest == brightest and (stored.inside is None or bool(stored.inside.all())),
        int(np.prod(stored.shape)),
        max(plane.note for plane in stored.slices),
        content=content,
        bands=tall.values.shape[2],
        darkest=darkest,
        brightest=brightest,
        mean=float(tall.values.mean(dtype=float)),
        stored_type=stored.type.name,
        ranges=() if stored.type == np.uint8 else ranges_of(tall),
        stain_names=tall.stain_names,
        patient=tall.patient,
        study=tall.study,
        shape=stored.shape,
        spacing=tall.spacing,
    )


def claims(sample: Path | Excerpt) -> bool:
    """Its planes are slices in depth, or many pages that the file says nothing of."""
    excerpt = Excerpt.of(sample)
    if excerpt.path.is_dir() and any(map(is_dicom, excerpt.path.iterdir())):
        return True
    planes = scan_of(replace(excerpt.image, level=0)).region(Box(0, 0, 1, 1))
    axes = {axis for plane in planes for axis, index in plane.place if index}
    return axes == {"Z"} or (axes in ({"Q"}, {"I"}) and len(planes) >= _LEAST_PAGES)


def _stored(sample: Any, settings: ImageSettings) -> _Stored:
    cut = _cut(sample)
    slices = [chosen_bands(plane, settings) for plane in _slices(cut.planes, settings.plane)]
    if len({(plane.values.shape, plane.values.dtype) for plane in slices}) > 1:
        raise InputError("its planes differ in size or type, so they are no volume")
    stored = slices[0].values.dtype
    if stored.kind == "f" and not all(np.isfinite(plane.values).all() for plane in slices):
        tall = slices[0]._replace(values=np.vstack([plane.values for plane in slices]))
        filled = with_gaps_filled(tall, ~np.isfinite(tall.values))
        slices = [filled._replace(values=values) for values in np.split(filled.values, len(slices))]
    shape = len(slices), *slices[0].values.shape[:2]
    return _Stored(slices, None if cut.inside is None else np.broadcast_to(cut.inside, shape), stored)


def _cut(sample: Any) -> Cut:
    """An array is (depth, height, width), perhaps with channels last."""
    if isinstance(sample, np.ndarray):
        return Cut(array_planes(sample[..., None] if sample.ndim == 3 else sample))
    if isinstance(sample, tuple) and isinstance(sample[0], np.ndarray):
        if np.shape(sample[1]) != sample[0].shape[:3]:
            raise InputError(f"it is shaped {sample[0].shape}, but its mask {np.shape(sample[1])}")
        box, inside = mask_in(_cut(sample[1]).planes, is_lossy=False).inside()
        return Cut(_cut(sample[0][box]).planes, inside)
    return cut_out(sample)


def _slices(planes: list[Plane], time: int | None) -> list[Plane]:
    stacks: dict[tuple, list[Plane]] = {}
    for plane in planes:
        has_depth = any(axis == "Z" for axis, _ in plane.place)
        stacks.setdefault(tuple(at for at in plane.place if has_depth and at[0] != "Z"), []).append(plane)
    if (time is None and len(stacks) > 1) or (time or 0) >= len(stacks):
        raise InputError(
            f"it holds {len(stacks)} volume(s). Set 'images.plane' to one of them, counted from 0."
        )
    return list(stacks.values())[time or 0]


def _even_shape(stored: _Stored, side: int | None) -> tuple[int, ...]:
    if len(stored.slices) < 2 and stored.inside is None:
        raise InputError("it has only one plane, so it is no volume")
    if (side or 0) > LARGEST_SIDE:
        raise InputError(f"'images.size' is {side}, and the limit for a volume is {LARGEST_SIDE}")
    shape = np.array(stored.shape)
    extents = shape * stored.spacing
    wanted = extents / extents.prod() ** (1 / 3) * (side or min(USUAL_SIDE, shape.prod() ** (1 / 3)))
    if wanted.max() > LARGEST_SIDE**2 / 8:
        raise InputError(
            f"its spacing, {' x '.join(f'{size:g}' for size in stored.spacing)}, cannot be right"
        )
    # A needless resampling would only blur it.
    return tuple(
        np.where(abs(wanted / shape - 1) < _NEARLY_THE_SAME, shape, wanted.round().clip(2)).astype(int)
    )


def _resampled(slices: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Slice by slice, so that no copy of a large volume is made."""
    if (len(slices), *slices[0].shape[:2]) == shape:
        return np.array(slices, np.float32)
    deep, down, across = map(_weights, (len(slices), *slices[0].shape[:2]), shape)
    small = [down @ np.moveaxis(values, 2, 0).astype(np.float32) @ across.T for values in slices]
    return np.moveaxis(np.tensordot(deep, np.array(small), 1), 1, -1)


def _weights(old: int, new: int) -> np.ndarray:
    """Linear interpolation, which is widened when it shrinks so that every voxel counts."""
    distances = np.subtract.outer((np.arange(new) + 0.5) * old / new, np.arange(old) + 0.5)
    weights = np.maximum(0, 1 - abs(distances) / max(1, old / new))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
