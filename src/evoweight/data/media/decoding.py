"""Image files of every format, told apart by content."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import netpbmfile
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageChops, ImageOps, ImageSequence

from evoweight.data.media import tiff
from evoweight.data.media.kinds import NO_PICTURES
from evoweight.data.media.planes import Plane, refuse_huge, upright, with_alpha_last
from evoweight.support.errors import InputError

_PNG_DEPTH_AT, _DICOM_MARK_AT = 24, 128

# Pillow warns from half of the size that `refuse_huge` allows.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def planes_of(image: Any) -> list[Plane]:
    """The planes of a file, an array or one of Pillow's images."""
    if isinstance(image, PIL.Image.Image):
        return [with_alpha_last(_eight_bit_values(ImageOps.exif_transpose(image)), opaque=255)]
    if not isinstance(image, np.ndarray):
        return decode(image)
    if image.size == 0 or image.ndim not in (2, 3):
        raise InputError(f"its shape {image.shape} is neither (height, width) nor (height, width, channels)")
    return [Plane(np.atleast_3d(image), is_rgb=image.shape[2:] == (3,))]


def decode(path: str | PathLike[str]) -> list[Plane]:
    try:
        with Path(path).open("rb") as file:
            header = file.read(_DICOM_MARK_AT + 4)
            file.seek(0)
            if header[_DICOM_MARK_AT:] == b"DICM":
                planes = _dicom(file)
            else:
                planes = (
                    tiff.tiff_planes(file) if header.startswith(tiff.SIGNATURES) else _other(file, header)
                )
    except InputError:
        raise
    except PIL.UnidentifiedImageError:
        cause = (
            "a JPEG that is damaged, or has 12 bits: save it as TIFF"
            if header[:2] == b"\xff\xd8"
            else "not a format that evoweight reads"
        )
        raise InputError(f"cannot be read as an image ({cause})") from None
    except Exception as error:  # Decoders raise anything from OSError to SyntaxError on a damaged file.
        raise InputError(f"cannot be read as an image ({error})") from None
    if not planes:
        raise InputError("cannot be read as an image (it holds none)")
    return planes


def _other(file: BinaryIO, header: bytes) -> list[Plane]:
    with PIL.Image.open(file) as picture:
        if picture.format in NO_PICTURES:
            raise InputError(f"it is {picture.format}, which is not read as an image")
        # A camera's MPO file is a JPEG followed by its previews.
        frames = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        refuse_huge(picture.height, picture.width, 4 * frames * picture.height * picture.width)
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
        deep = _deep_values(file, picture, header) if frames == 1 else None
        if deep is not None:
            return [with_alpha_last(upright(deep, orientation), opaque=65535)]
        if picture.format == "JPEG" and picture.mode == "CMYK" and "adobe" not in picture.info:
            # Pillow takes all inks for inverted, as Adobe's programs store them.
            plain = with_alpha_last(upright(_eight_bit_values(ImageChops.invert(picture)), orientation), 255)
            return [
                plain._replace(
                    note="are CMYK JPEGs without Adobe's marker, on whose colours viewers disagree"
                )
            ]
        arrays = (_eight_bit_values(ImageSequence.Iterator(picture)[frame]) for frame in range(frames))
        return [with_alpha_last(upright(values, orientation), opaque=255) for values in arrays]


def _dicom(file: BinaryIO) -> list[Plane]:
    """The planes in the scanner's units, such as Hounsfield's. The window for viewing is not applied."""
    import pydicom  # Slow to import.

    found = pydicom.dcmread(file)
    frames, bands, kind = (
        int(found.get("NumberOfFrames") or 1),
        found.SamplesPerPixel,
        found.PhotometricInterpretation,
    )
    refuse_huge(found.Rows, found.Columns, frames * found.Rows * found.Columns * bands)
    scale = pydicom.pixels.apply_color_lut if kind == "PALETTE COLOR" else pydicom.pixels.apply_modality_lut
    values = scale(found.pixel_array, found).reshape(frames, found.Rows, found.Columns, -1)
    values = values.max() - values + values.min() if kind == "MONOCHROME1" else values
    patient, study = str(found.get("PatientID") or ""), str(found.get("StudyInstanceUID") or "")
    return [Plane(frame, frame.shape[2] == 3, patient=patient, study=study) for frame in values]


def _deep_values(file: BinaryIO, picture: PIL.Image.Image, header: bytes) -> np.ndarray | None:
    """Pillow cuts 16-bit colour to 8 bits, and rescales deep PGM files."""
    if picture.format == "PNG" and header[_PNG_DEPTH_AT] == 16:
        file.seek(0)
        return imagecodecs.png_decode(file.read())
    if picture.format == "PPM" and picture.mode != "1":
        file.seek(0)
        with netpbmfile.NetpbmFile(file) as netpbm:
            if netpbm.maxval > 255:
                return netpbm.asarray().astype(np.uint16)
    return None


def _eight_bit_values(picture: PIL.Image.Image) -> np.ndarray:
    if picture.mode == "F" or picture.mode.startswith("I"):
        return np.asarray(picture)
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(picture.convert(f"{mode}A" if picture.has_transparency_data else mode))
