"""Cuts a sample out of its files. An image is decoded once for all its regions, if they come in a row."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Condition
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from cachetools import LRUCache, cached

from evoweight.data.media.arrays import read_arrays
from evoweight.data.media.decoding import open_scan, series_scan
from evoweight.data.media.excerpt import Box, Excerpt, name_of
from evoweight.data.media.formats import pictures, stacks
from evoweight.data.media.masks import Mask, Slices, box_of, mask_in
from evoweight.data.media.outlines import drawn
from evoweight.data.media.planes import KEPT_BYTES, Plane, Scan, distinct_names
from evoweight.support.checksums import stamp
from evoweight.support.errors import InputError, some

_LEAST_BYTES = KEPT_BYTES // 60
"""What any file counts for, so that few stay open."""
_JPEG_SUFFIXES = (".jpg", ".jpeg", ".jfif")


class Cut(NamedTuple):
    planes: list[Plane]
    inside: np.ndarray | None = None
    """What the mask covers. It has a first axis of planes if the mask is a volume."""
    held: int = 0
    """The bytes that are kept for other regions of the same image."""


def cut_out(sample: Any) -> Cut:
    """From a file, an excerpt, an array, one of Pillow's images, or (image, mask)."""
    excerpt = sample if isinstance(sample, Excerpt) else Excerpt(Path())
    image, mask = _image_and_mask(sample)
    if not (mask is not None or excerpt.box):
        return Cut(scan_of(image).whole(excerpt.level))
    scan, masked = kept_scan(image), _masked(sample)
    height, width = scan.sizes[0]
    if mask is not None and (shape := read_mask(mask).values.shape[-2:]) != (height, width):
        raise InputError(f"it has {width} x {height} pixels, but its mask has {shape[1]} x {shape[0]}")
    wanted = Box.of(*masked[0][-2:]) if masked else excerpt.box
    assert wanted
    if (box := wanted.within(height, width)).area < wanted.area / 4 or not box.area:
        raise InputError(
            f"its box lies outside the image, which has {width} x {height} pixels. If the files are cut out "
            "already, set 'columns.xmin' to ''."
        )
    planes = scan.region(box, excerpt.level)
    if box != wanted:
        planes = [
            p._replace(note="have a box that reaches past the image's edge, and is cut") for p in planes
        ]
    if not masked:
        return Cut(planes, None, scan.held)
    slices, inside = masked
    if len(slices) == 3:
        if (depth := len(read_mask(mask).values)) != len(planes):
            raise InputError(f"it has {len(planes)} plane(s), but its mask has {depth}")
        planes = planes[slices[0]]
    if box != wanted:
        inside = inside[Box(*np.subtract(box, 2 * wanted[:2]).tolist()).slices]
    return Cut(planes, _resampled(inside, planes[0].values.shape), scan.held)


def mask_for(sample: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    """The sample's mask, cut as its image is and brought to that image's present shape."""
    if isinstance(sample, Excerpt) and sample.outline:
        inside = cut_out(sample).inside  # It may reach past the image.
    else:
        inside = masked[1] if (masked := _masked(sample)) else None
    return None if inside is None else _resampled(flattened(inside), shape)


def flattened(inside: np.ndarray) -> np.ndarray:
    return np.asarray(inside.any(axis=0)) if inside.ndim == 3 else inside


def refuse_unmasked(samples: Sequence[Any]) -> None:
    outlined = (isinstance(sample, Excerpt) and sample.outline for sample in samples)
    if bare := [
        name_of(s)
        for s, has in zip(samples, outlined, strict=True)
        if not has and _image_and_mask(s)[1] is None
    ]:
        raise InputError(
            f"the model was trained with masks, but there is none for {some(bare)}. "
            "Give a sheet with the columns 'path' and 'mask', or in Python (image, mask)."
        )


def read_mask(mask: Any) -> Mask:
    def read() -> Mask:
        return mask_in(scan_of(mask).whole(), name_of(mask).lower().endswith(_JPEG_SUFFIXES))

    with _blaming(mask):
        return kept(("mask", Path(mask)), [Path(mask)], read) if isinstance(mask, str | PathLike) else read()


def kept_scan(image: Any) -> Scan:
    if not isinstance(image, str | PathLike | Excerpt):
        return scan_of(image)
    excerpt = Excerpt.of(image)
    return kept(excerpt, excerpt.files, partial(scan_of, excerpt))


def scan_of(image: Any) -> Scan:
    if isinstance(image, PIL.Image.Image):
        return Scan.of([pictures.plane_of(image)])
    if isinstance(image, np.ndarray):
        if image.size == 0 or image.ndim not in (2, 3):
            raise InputError(
                f"its shape {image.shape} is neither (height, width) nor (height, width, channels)"
            )
        return Scan.of([Plane(np.atleast_3d(image), is_rgb=image.shape[2:] == (3,))])
    if (excerpt := Excerpt.of(image)).stains:
        return _of_stains(excerpt)
    if excerpt.slices:
        return series_scan(excerpt.slices)
    if excerpt.array is not None:
        return Scan.of(stacks.array_planes(stack_in(excerpt.path, excerpt.array)[excerpt.row]))
    return open_scan(excerpt.path, excerpt.scene, excerpt.level)


def stack_in(path: Path, name: str) -> np.ndarray:
    return kept((path, name), [path], lambda: np.asarray(read_arrays(path, mapped=True, only=name)[name]))


def kept(key: Hashable, files: Sequence[Path], make: Callable[[], Any]) -> Any:
    """What is made of these files, once. It is an array, or says how many bytes are `held`."""
    try:
        return _once((key, stamp(*files)), make)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None


def _counted_bytes(made: Any) -> int:
    return min(max(made.nbytes if isinstance(made, np.ndarray) else made.held, _LEAST_BYTES), KEPT_BYTES // 3)


@cached(LRUCache(KEPT_BYTES, _counted_bytes), key=lambda key, _: key, condition=Condition())
def _once(key: Hashable, make: Callable[[], Any]) -> Any:
    return make()


def _image_and_mask(sample: Any) -> tuple[Any, Any]:
    if isinstance(sample, Excerpt):
        return sample.image, sample.mask
    return sample if isinstance(sample, tuple) and len(sample) == 2 else (sample, None)


@contextmanager
def _blaming(mask: Any) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"its mask, {name_of(mask)}: {error}") from None


def _masked(sample: Any) -> tuple[Slices, np.ndarray] | None:
    """The box about what is inside, and that within the box."""
    excerpt = sample if isinstance(sample, Excerpt) else Excerpt(Path())
    if excerpt.outline and excerpt.box:
        return excerpt.box.slices, drawn(excerpt.outline, excerpt.box)
    if (mask := _image_and_mask(sample)[1]) is None:
        return None
    found = read_mask(mask)
    with _blaming(mask):
        if not excerpt.box or excerpt.object is not None or found.values.ndim == 3:
            return found.inside(excerpt.object)
        box = excerpt.box.within(*found.values.shape)
        if not (inside := found.values[box.slices] != 0).any():
            raise InputError("nothing of it lies in the box")
    rows, columns = box_of(inside)
    return Box(*np.add(Box.of(rows, columns), 2 * box[:2]).tolist()).slices, inside[rows, columns]


def _resampled(inside: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    centres = ((np.arange(new) + 0.5) * old / new for new, old in zip(shape, inside.shape[-2:], strict=False))
    return inside[(..., *np.ix_(*(along.astype(np.intp) for along in centres)))]


def _of_stains(excerpt: Excerpt) -> Scan:
    scans = {}
    for name, file in excerpt.stains:
        try:
            scans[name] = scan_of(replace(excerpt, path=file, stains=()))
        except InputError as error:
            raise InputError(f"its channel {name}, {file}: {error}") from None
    if len({scan.sizes[0] for scan in scans.values()}) > 1:
        sizes = [f"{name} has {scan.sizes[0][1]} x {scan.sizes[0][0]}" for name, scan in scans.items()]
        raise InputError(f"the files of its channels differ in size: {some(sizes)}")

    def read(level: int, rows: slice, columns: slice) -> list[Plane]:
        by_stain = [scan.read(level, rows, columns) for scan in scans.values()]
        if len({(len(planes), planes[0].values.dtype) for planes in by_stain}) > 1:
            raise InputError("the files of its channels differ in their bit depth or their number of planes")
        return [
            planes[0]._replace(
                values=np.dstack(list(map(_one_band, planes))),
                is_rgb=False,
                alpha=None,
                stain_names=distinct_names(scans),
            )
            for planes in zip(*by_stain, strict=True)
        ]

    return Scan(
        min((scan.sizes for scan in scans.values()), key=len), read, sum(s.held for s in scans.values())
    )


def _one_band(plane: Plane) -> np.ndarray:
    """Exports often tint a channel, such as DAPI in blue."""
    if plane.values.shape[2] > 1 and not plane.is_rgb:
        raise InputError(f"the file of one channel holds {plane.values.shape[2]} channels itself")
    return plane.values.max(axis=2)
