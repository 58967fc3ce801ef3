"""TIFF files, with their axes taken from their metadata and never from their shape."""

import logging
import re
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from evoweight.data.media.planes import (
    Plane,
    Scan,
    distinct_names,
    refuse_huge,
    region_of,
    upright,
    with_gaps_filled,
)
from evoweight.support.errors import InputError
from evoweight.support.extras import from_extra

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_ORIENTATION, _NO_DATA = 274, 42113
_MOST_PIXELS_HELD = 50_000_000
_SLIDE_KINDS = ("svs", "qpi", "ndpi", "bif", "philips", "scn")
_MICROMETRES = {"nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6}
_COLOUR_SAMPLES = {PHOTOMETRIC.RGB: 3, PHOTOMETRIC.YCBCR: 3, PHOTOMETRIC.SEPARATED: 4}
_ONE_SAMPLE = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE)


def tiff_scan(path: Path, level: int) -> Scan:
    """A huge image stays on the disk if it can be read in parts. So does a pyramid, for a `level`."""
    with ExitStack() as closing:
        tiff: Any = closing.enter_context(tifffile.TiffFile(path))
        if _lacks_pages(tiff):
            raise InputError("the file is cut short")
        if len(set(re.findall(r'FileName="([^"]*)"', tiff.ome_metadata or ""))) > 1:
            # Its metadata is of a whole set of files, each of which is a sample of its own.
            tiff = closing.enter_context(tifffile.TiffFile(path, is_ome=False))
        found = [series for series in tiff.series if not _is_beside_the_image(series)] or tiff.series
        if len(found) == 1 and _is_read_in_parts(found[0], level):
            scan = _in_parts(tiff, found[0])
            weakref.finalize(scan.read, closing.pop_all().close)
            return scan
        for series in found:
            refuse_huge(series.keyframe.imagelength, series.keyframe.imagewidth, sum(s.size for s in found))
            _refuse_cut_short(tiff, series)
        planes = [plane for series in found for plane in _planes_of(series.asarray(maxworkers=1), series)]
        return Scan.of(_with_metadata(planes, *_metadata(tiff)))


def _is_beside_the_image(series: Any) -> bool:
    is_of_a_slide = series.kind in _SLIDE_KINDS and series.name in ("Thumbnail", "Label", "Macro", "Overview")
    return is_of_a_slide or series.keyframe.is_reduced or series.keyframe.is_mask


def _is_read_in_parts(series: Any, level: int) -> bool:
    page = series.keyframe
    is_huge = page.imagelength * page.imagewidth > _MOST_PIXELS_HELD
    has_parts = page.is_tiled or series.dataoffset is not None
    return page.tags.valueof(_ORIENTATION, 1) == 1 and bool(level or (is_huge and has_parts))


def _in_parts(tiff: Any, series: Any) -> Scan:
    with from_extra("slides", "a huge TIFF"):
        import zarr

    for level in series.levels:
        _refuse_cut_short(tiff, level)
    arrays = [
        zarr.open_array(series.aszarr(level=at, maxworkers=1), mode="r")
        if level.dataoffset is None or level.keyframe.is_tiled
        else np.memmap(
            tiff.filehandle.path, tiff.byteorder + level.dtype.char, "r", level.dataoffset, level.shape
        )
        for at, level in enumerate(series.levels)
    ]
    metadata = _metadata(tiff)

    def read(at: int, rows: slice, columns: slice) -> list[Plane]:
        level = series.levels[at]
        return _with_metadata(_planes_of(region_of(arrays[at], level.axes, rows, columns), level), *metadata)

    return Scan([(level.keyframe.imagelength, level.keyframe.imagewidth) for level in series.levels], read)


def _with_metadata(
    planes: Iterable[Plane], names: tuple[str, ...], spacing: tuple[float, ...]
) -> list[Plane]:
    return [
        plane._replace(
            spacing=spacing, stain_names=names * (len(names) == plane.values.shape[2] and not plane.is_rgb)
        )
        for plane in planes
    ]


def _metadata(tiff: Any) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """The names of the channels and the spacing, as OME or ImageJ gives them."""
    if tiff.is_ome:
        root = ElementTree.fromstring(tiff.ome_metadata)
        names = [channel.get("Name", "") for channel in root.iterfind(".//{*}Channel")]
        sizes = next(root.iterfind(".//{*}Pixels"), root)
        spacing = tuple(
            float(sizes.get(f"PhysicalSize{axis}", 0))
            * _MICROMETRES.get(sizes.get(f"PhysicalSize{axis}Unit", ""), 1)
            for axis in "ZYX"
        )
    else:
        about = tiff.imagej_metadata or {}
        # ImageJ labels a plane of Bio-Formats by its place and its file, as in "c:1/2 - cells.czi".
        names = (
            [n for n in labels if not n.startswith("c:")]
            if isinstance(labels := about.get("Labels"), list)
            else []
        )
        pixel = [1 / (count or 1) for count in tiff.pages.first.resolution[::-1]]
        unit = _MICROMETRES.get(about.get("unit", ""), 1) if {"unit", "spacing"} & about.keys() else 0
        spacing = tuple(unit * abs(size) for size in (about.get("spacing", 1), *pixel))
    distinct = distinct_names(dict.fromkeys(name.strip().upper() for name in names))
    return () if any(re.search(r"\.TIFF?\b", name) for name in distinct) else distinct, spacing


def _lacks_pages(tiff: Any) -> bool:
    """tifffile only logs a link to a page past the end, and would return a shorter stack."""
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    return any(tiff.filehandle.read(tiff.tiff.offsetsize))


def _refuse_cut_short(tiff: Any, series: Any) -> None:
    stretches = zip(series.keyframe.dataoffsets, series.keyframe.databytecounts, strict=False)
    if any(page is None for page in series.pages) or any(
        sum(each) > tiff.filehandle.size for each in stretches
    ):
        raise InputError("the file is cut short")


def _planes_of(values: np.ndarray, series: Any) -> Iterator[Plane]:
    axes, page = series.axes, series.keyframe
    for axis in "CYXS":
        if axis not in axes:
            values, axes = values[..., None], axes + axis
    values = np.moveaxis(values, [axes.index(axis) for axis in "CYXS"], range(-4, 0))
    orientation = int(page.tags.valueof(_ORIENTATION, 1))
    for index in np.ndindex(values.shape[:-4]):
        channels = [upright(samples, orientation) for samples in values[index]]
        if len(channels) == 1:
            plane = _interpreted(channels[0], page)
        else:
            # ImageJ's palette only says how to show a channel.
            is_raw = page.photometric == PHOTOMETRIC.PALETTE
            plane = Plane(
                np.dstack([own if is_raw else _interpreted(own, page).values for own in channels]), False
            )
        plane = plane._replace(
            place=tuple(zip([axis for axis in axes if axis not in "CYXS"], index, strict=True))
        )
        marked = page.tags.valueof(_NO_DATA)
        is_marked = marked and plane.values.dtype != np.uint8
        yield (
            with_gaps_filled(plane, np.isclose(plane.values, float(marked), 1e-6, 0)) if is_marked else plane
        )


def _is_a_band(last: np.ndarray, white: float) -> bool:
    """Programs tag any fourth band as alpha. A real alpha is even, or is clear or opaque in many places."""
    return last.min() < last.max() and np.isin(last, (0, white)).mean() < 0.02


def _interpreted(samples: np.ndarray, page: Any) -> Plane:
    kind = page.photometric
    raw_ycbcr = kind == PHOTOMETRIC.YCBCR and "JPEG" not in page.compression.name
    if raw_ycbcr or kind not in (*_COLOUR_SAMPLES, *_ONE_SAMPLE):
        raise InputError(f"its colour space {getattr(kind, 'name', kind)} is not supported; save it as RGB")
    white = 2**page.bitspersample - 1 if samples.dtype.kind in "bu" else 1
    colours, alpha = _COLOUR_SAMPLES.get(kind, 1), None
    is_tagged = page.extrasamples in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))
    if is_tagged and not (kind == PHOTOMETRIC.RGB and _is_a_band(samples[..., -1], white)):
        samples, alpha = samples[..., :-1], samples[..., -1:] / np.float32(white)
        if page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA:
            samples = np.minimum(samples / np.maximum(alpha, 1e-6), white).astype(samples.dtype)
    if kind == PHOTOMETRIC.PALETTE:
        # The standard says 16 bits an entry, but some programs write 8.
        palette = page.colormap.T >> 8 if page.colormap.max() > 255 else page.colormap.T
        return Plane(
            palette.astype(np.uint8)[samples[..., 0].astype(np.intp)], True, alpha, stored=samples[..., 0]
        )
    if page.bitspersample < 8:
        samples, white = np.round(samples * (255 / white)).astype(np.uint8), 255
    if kind == PHOTOMETRIC.MINISWHITE:
        return Plane(white - samples, False, alpha, stored=samples[..., 0] if page.parent.is_imagej else None)
    if kind == PHOTOMETRIC.SEPARATED and samples.shape[2] == colours:
        light = (white - samples[..., :3]) * (1 - samples[..., 3:] / white)
        return Plane(
            (light if samples.dtype.kind == "f" else light.round()).astype(samples.dtype), True, alpha
        )
    return Plane(samples, samples.shape[2] == colours == 3, alpha)
