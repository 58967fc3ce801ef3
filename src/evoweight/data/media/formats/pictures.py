"""Ordinary pictures, through Pillow."""

import warnings
from typing import BinaryIO

import imagecodecs
import netpbmfile
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageChops, ImageOps, ImageSequence

from evoweight.data.media.kinds import NO_PICTURES
from evoweight.data.media.planes import Plane, refuse_huge, upright, with_alpha_last
from evoweight.support.errors import InputError
from evoweight.support.extras import from_extra

_PNG_DEPTH_AT = 24
_ONE_PICTURE = ("MPO", "HEIF", "PSD")
"""What follows their first picture are its previews or its layers."""
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftyphevc")

# Pillow warns from half of the size that `refuse_huge` allows.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def plane_of(picture: PIL.Image.Image) -> Plane:
    return _plane(ImageOps.exif_transpose(picture), 1)


def picture_planes(file: BinaryIO, header: bytes) -> list[Plane]:
    if is_heic := header[4:12] in _HEIC_BRANDS:
        with from_extra("heic", "HEIC"):
            import pillow_heif

        pillow_heif.register_heif_opener()
    try:
        return _planes(file, header)
    except PIL.UnidentifiedImageError:
        if is_heic:
            raise InputError("cannot be read as HEIC. If it is whole, export it as JPEG or PNG.") from None
        is_jpeg = header[:2] == b"\xff\xd8"
        cause = (
            "a JPEG that is damaged, or has 12 bits: save it as TIFF"
            if is_jpeg
            else "not a format that evoweight reads"
        )
        raise InputError(f"cannot be read as an image ({cause})") from None


def _planes(file: BinaryIO, header: bytes) -> list[Plane]:
    with PIL.Image.open(file) as picture:
        if picture.format in NO_PICTURES:
            raise InputError(f"it is {picture.format}, which is not read as an image")
        frames = 1 if picture.format in _ONE_PICTURE else getattr(picture, "n_frames", 1)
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
        if frames == 1:
            return [_plane(picture, orientation)]
        return [_plane(frame, orientation) for frame in ImageSequence.Iterator(picture)]


def _plane(picture: PIL.Image.Image, orientation: int) -> Plane:
    plane = with_alpha_last(upright(_eight_bit_values(picture), orientation), opaque=255)
    return plane._replace(stored=upright(np.asarray(picture), orientation)) if picture.mode == "P" else plane


def _deep_values(file: BinaryIO, picture: PIL.Image.Image, header: bytes) -> np.ndarray | None:
    """Pillow cuts 16-bit colour to 8 bits, and rescales deep PGM files."""
    if picture.format == "PNG" and header[_PNG_DEPTH_AT] == 16:
        file.seek(0)
        return imagecodecs.png_decode(file.read())
    if picture.format == "JPEG2000":
        file.seek(0)
        values = imagecodecs.jpeg2k_decode(file.read())
        return values if values.dtype.itemsize > 1 else None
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
