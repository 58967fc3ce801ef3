"""Image files of every format, told apart by content."""

from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import netpbmfile
import numpy as np
import PIL.Image
from PIL import ExifTags, ImageOps, ImageSequence

from evoweight.data.media import tiff
from evoweight.data.media.planes import Plane, refuse_huge, upright, with_alpha_last
from evoweight.support.errors import InputError

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "PPM")
_PNG_DEPTH_AT = 24


def planes_of(image: Any) -> list[Plane]:
    """Of a file, an array or one of Pillow's images."""
    if isinstance(image, PIL.Image.Image):
        turned = ImageOps.exif_transpose(image)
        values = np.asarray(turned) if turned.mode.startswith("I") else _eight_bit_values(turned)
        return [with_alpha_last(values, opaque=255)]
    if not isinstance(image, np.ndarray):
        return decode(image)
    if image.size == 0 or image.ndim not in (2, 3):
        raise InputError(f"its shape {image.shape} is neither (height, width) nor (height, width, channels)")
    return [Plane(np.atleast_3d(image), is_rgb=image.shape[2:] == (3,))]


def decode(path: str | PathLike[str]) -> list[Plane]:
    try:
        with Path(path).open("rb") as file:
            header = file.read(_PNG_DEPTH_AT + 1)
            file.seek(0)
            planes = tiff.tiff_planes(file) if header.startswith(tiff.SIGNATURES) else _other(file, header)
    except InputError:
        raise
    except PIL.UnidentifiedImageError:
        raise InputError("cannot be read as an image (not a format that evoweight reads)") from None
    except Exception as error:  # Decoders raise anything from OSError to SyntaxError on a damaged file.
        raise InputError(f"cannot be read as an image ({error})") from None
    if not planes:
        raise InputError("cannot be read as an image (it holds none)")
    return planes


def _other(file: BinaryIO, header: bytes) -> list[Plane]:
    with PIL.Image.open(file, formats=_FORMATS) as picture:
        # A camera's MPO file is a JPEG followed by its previews.
        frames = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        refuse_huge(picture.height, picture.width, 4 * frames * picture.height * picture.width)
        orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
        deep = _deep_values(file, picture, header) if frames == 1 else None
        if deep is not None:
            return [with_alpha_last(upright(deep, orientation), opaque=65535)]
        arrays = (_eight_bit_values(ImageSequence.Iterator(picture)[frame]) for frame in range(frames))
        return [with_alpha_last(upright(values, orientation), opaque=255) for values in arrays]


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
    if picture.mode == "F":
        return np.asarray(picture)
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(picture.convert(f"{mode}A" if picture.has_transparency_data else mode))
