"""TIFF files, with their axes taken from their metadata and never from their shape."""

import logging
import re
from collections.abc import Iterator
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from evoweight.data.media.planes import Plane, refuse_huge, upright, with_gaps_filled
from evoweight.support.errors import InputError

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

logging.getLogger("tifffile").setLevel(logging.CRITICAL)

_ORIENTATION, _NO_DATA = 274, 42113
_COLOUR_SAMPLES = {PHOTOMETRIC.RGB: 3, PHOTOMETRIC.YCBCR: 3, PHOTOMETRIC.SEPARATED: 4}
_ONE_SAMPLE = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE)


def tiff_planes(file: BinaryIO, is_ome: bool | None = None) -> list[Plane]:
    """Every slice, time point and page, in the file's order. Thumbnails and masks are left out."""
    file.seek(0)
    with tifffile.TiffFile(file, is_ome=is_ome) as tiff:
        if _lacks_pages(tiff):
            raise InputError("the file is cut short")
        if len(set(re.findall(r'FileName="([^"]*)"', tiff.ome_metadata or ""))) > 1 and is_ome is None:
            # Its metadata is of a whole set of files, each of which is a sample of its own.
            return tiff_planes(file, is_ome=False)
        is_extra = [series.keyframe.is_reduced or series.keyframe.is_mask for series in tiff.series]
        found: list[Any] = [
            own for own, skipped in zip(tiff.series, is_extra, strict=True) if not skipped
        ] or tiff.series
        for series in found:
            refuse_huge(series.keyframe.imagelength, series.keyframe.imagewidth, sum(s.size for s in found))
            if any(page is None for page in series.pages) or _ends_early(tiff, series.keyframe):
                raise InputError("the file is cut short")
        names, planes = _stain_names(tiff), (plane for series in found for plane in _planes_of(series))
        return [
            plane._replace(stain_names=names)
            if 1 < len(names) == plane.values.shape[2] and not plane.is_rgb
            else plane
            for plane in planes
        ]


def _stain_names(tiff: Any) -> tuple[str, ...]:
    """As OME or ImageJ names the channels. Names that do not tell them apart are none."""
    if tiff.is_ome:
        names = [
            own.get("Name", "") for own in ElementTree.fromstring(tiff.ome_metadata).iterfind(".//{*}Channel")
        ]
    else:
        labels = (tiff.imagej_metadata or {}).get("Labels")
        # ImageJ labels a plane of Bio-Formats by its place and its file, as in "c:1/2 - cells.czi".
        names = [own for own in labels if not own.startswith("c:")] if isinstance(labels, list) else []
    distinct = tuple(dict.fromkeys(name.strip().upper() for name in names))
    is_by_file = any(re.search(r"\.TIFF?\b", name) for name in distinct)
    return distinct if all(distinct) and not is_by_file else ()


def _lacks_pages(tiff: Any) -> bool:
    """tifffile only logs a link to a page past the end, and would return a shorter stack."""
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    return any(tiff.filehandle.read(tiff.tiff.offsetsize))


def _ends_early(tiff: Any, page: Any) -> bool:
    stretches = zip(page.dataoffsets, page.databytecounts, strict=False)
    return any(start + size > tiff.filehandle.size for start, size in stretches)


def _planes_of(series: Any) -> Iterator[Plane]:
    values, axes, page = series.asarray(maxworkers=1), series.axes, series.keyframe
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
        return Plane(palette.astype(np.uint8)[samples[..., 0].astype(np.intp)], True, alpha)
    if page.bitspersample < 8:
        samples, white = np.round(samples * (255 / white)).astype(np.uint8), 255
    if kind == PHOTOMETRIC.MINISWHITE:
        samples = white - samples
    elif kind == PHOTOMETRIC.SEPARATED and samples.shape[2] == colours:
        light = (white - samples[..., :3]) * (1 - samples[..., 3:] / white)
        return Plane(
            (light if samples.dtype.kind == "f" else light.round()).astype(samples.dtype), True, alpha
        )
    return Plane(samples, samples.shape[2] == colours == 3, alpha)
