"""DICOM files, in the scanner's units, such as Hounsfield's. The window for viewing is not applied."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pydicom
from pydicom import pixels

from evoweight.data.media.formats import dicom_jpeg
from evoweight.data.media.planes import Plane, axial_planes, refuse_huge
from evoweight.support.errors import InputError

_MICROMETRES = 1000
_AXIAL = (1, 0, 0, 0, 1, 0)

for _syntax in dicom_jpeg.DECODER_DEPENDENCIES:
    pixels.get_decoder(_syntax).add_plugin(__name__, (dicom_jpeg.__name__, "decode_frame"))


class Slice(NamedTuple):
    series: str
    position: float | None
    """In millimetres along the series, if the file says."""


def slice_of(path: Path) -> Slice:
    """From the header alone. A file that cannot be a slice has no series."""
    try:
        header = pydicom.dcmread(path, stop_before_pixels=True)
        is_slice = "Rows" in header and int(header.get("NumberOfFrames") or 1) == 1
        return Slice(str(header.get("SeriesInstanceUID") or "") * is_slice, _position(header))
    except Exception:  # pydicom raises many kinds on a damaged file. Its check will name the fault.
        return Slice("", None)


def dicom_planes(file: BinaryIO) -> list[Plane]:
    return _frames(pydicom.dcmread(file))


def series_planes(files: Sequence[Path]) -> list[Plane]:
    """The slices go by their places, or else by their numbers, and never by their files' names."""
    headers = [pydicom.dcmread(file) for file in files]
    if len({header.get("SeriesInstanceUID") for header in headers}) > 1:
        raise InputError("it holds several DICOM series. Give each a folder of its own.")
    if len({(header.Rows, header.Columns) for header in headers}) > 1:
        raise InputError("its slices differ in size")
    refuse_huge(headers[0].Rows, headers[0].Columns, len(headers) * headers[0].Rows * headers[0].Columns)
    headers.sort(key=lambda header: (_position(header) or 0, int(header.get("InstanceNumber") or 0)))
    planes, places = [plane for header in headers for plane in _frames(header)], list(map(_position, headers))
    values, first = np.stack([plane.values for plane in planes]), planes[0]
    note, (gap, *pixel) = max(plane.note for plane in planes), first.spacing
    if None not in places and len(places) == len(planes) > 1:
        gaps = np.diff(np.array(places, float))
        if gaps.min() < 1e-3:
            raise InputError("several of its slices lie at the same place, as for several times or echoes")
        if gaps.max() > 1.2 * gaps.min():
            values = _evenly_spaced(values, np.cumsum([0, *gaps]))
            note = "have unevenly spaced or missing slices, which are interpolated"
        gap = _MICROMETRES * gaps.sum() / (len(values) - 1)
    sizes = np.array([gap, *pixel]) if gap and all(pixel) else np.ones(3)
    steps = sizes[:, None] * _directions(headers[0])[:, ::-1]
    return axial_planes(values, steps, note=note, patient=first.patient, study=first.study)


def _evenly_spaced(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    wanted = np.linspace(0, places[-1], 1 + round(places[-1] / np.median(np.diff(places))))
    refuse_huge(values.shape[1], values.shape[2], len(wanted) * values[0].size)
    between = np.interp(wanted, places, np.arange(len(places)))
    slices = ((1 - at % 1) * values[int(at)] + at % 1 * values[int(np.ceil(at))] for at in between)
    return np.stack([each.astype(values.dtype) for each in slices])


def _directions(header: Any) -> np.ndarray:
    """Those of the series, of a column and of a row, each towards the patient's left, back and head."""
    across, down = np.array(header.get("ImageOrientationPatient") or _AXIAL, float).reshape(2, 3)
    return np.array([np.cross(across, down), down, across])


def _position(header: Any) -> float | None:
    if corner := header.get("ImagePositionPatient"):
        return float(_directions(header)[0] @ np.array(corner, float))
    return None if (location := header.get("SliceLocation")) in (None, "") else float(location)


def _frames(header: Any) -> list[Plane]:
    count, shape = int(header.get("NumberOfFrames") or 1), (header.Rows, header.Columns)
    refuse_huge(*shape, count * shape[0] * shape[1] * header.SamplesPerPixel)
    measures = _group(header, 0, "PixelMeasuresSequence")
    gap = abs(float(measures.get("SpacingBetweenSlices") or measures.get("SliceThickness") or 0))
    spacing = tuple(_MICROMETRES * float(size) for size in (gap, *(measures.get("PixelSpacing") or (0, 0))))
    axis = "T" if "FrameTime" in header or "FrameTimeVector" in header else "Z" if gap else "Q"
    patient, study = str(header.get("PatientID") or ""), str(header.get("StudyInstanceUID") or "")
    return [
        _in_units(stored, header, _group(header, frame, "PixelValueTransformationSequence"))._replace(
            patient=patient, study=study, spacing=spacing, place=((axis, frame),)
        )
        for frame, stored in enumerate(header.pixel_array.reshape(count, *shape, -1))
    ]


def _group(header: Any, frame: int, keyword: str) -> Any:
    """An enhanced file keeps these tags for each frame, or for all. Any other keeps them at its top."""
    each, shared = (header.get(f"{kind}FunctionalGroupsSequence") or [] for kind in ("PerFrame", "Shared"))
    return next((of[keyword][0] for of in (*each[frame : frame + 1], *shared) if of.get(keyword)), header)


def _in_units(stored: np.ndarray, header: Any, scale: Any) -> Plane:
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return Plane(pixels.apply_color_lut(stored[..., 0], header), True)
    if header.BitsAllocated == 1:
        return Plane(stored.astype(np.uint8) * np.uint8(255), False)
    # Rescaling gives floats, which would lose the black and white of 8 bits.
    is_plain = stored.dtype == np.uint8 and (scale.get("RescaleSlope"), scale.get("RescaleIntercept")) == (
        1,
        0,
    )
    values = stored if is_plain else pixels.apply_modality_lut(stored, scale)
    if header.PhotometricInterpretation == "MONOCHROME1":
        lowest = -(2 ** (header.BitsStored - 1)) * header.PixelRepresentation
        ends = np.array([lowest, lowest + 2**header.BitsStored - 1], stored.dtype)
        values = (ends if is_plain else pixels.apply_modality_lut(ends, scale)).sum(
            dtype=values.dtype
        ) - values
    if (padding := header.get("PixelPaddingValue")) is not None:
        low, high = sorted((padding, header.get("PixelPaddingRangeLimit", padding)))
        if (is_padding := (stored >= low) & (stored <= high)).any() and not is_padding.all():
            note = "have pixels that DICOM marks as padding, which get the darkest value of the others"
            return Plane(np.where(is_padding, values[~is_padding].min(), values), False, note=note)
    return Plane(values, values.shape[2] == 3)
