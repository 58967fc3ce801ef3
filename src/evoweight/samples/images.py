"""Images as descriptors see them: upright, float32 in [0, 1], grey or RGB."""

from os import PathLike

import numpy as np
import PIL.Image
from PIL import ImageOps

from evoweight.errors import InputError

Image = str | PathLike[str] | np.ndarray

_WHITE = (255, 255, 255, 255)


def load_image(image: Image, max_height: int | None = None) -> np.ndarray:
    """Pixels of a file, or of an array shaped (height, width) or (height, width, 3)."""
    if isinstance(image, np.ndarray):
        pixels = _to_unit_range(image, "image array")
    else:
        pixels = _to_unit_range(_decode(image), str(image))
    if max_height is not None and len(pixels) > max_height:
        pixels = _shrink(pixels, max_height)
    return pixels


def _decode(path: str | PathLike[str]) -> np.ndarray:
    try:
        with PIL.Image.open(path) as opened:
            # A camera's MPO file is a JPEG followed by its previews.
            frames = 1 if opened.format == "MPO" else getattr(opened, "n_frames", 1)
            deep_colour = opened.mode.startswith("RGB") and any(";16" in str(t.args) for t in opened.tile)
            picture = ImageOps.exif_transpose(opened)
    except Exception as error:  # Decoders raise anything from OSError to SyntaxError on a damaged file.
        raise InputError(f"{path}: cannot be read as an image ({error})") from None
    if frames > 1:
        raise InputError(f"{path}: holds {frames} frames. Save the one to use as a file of its own.")
    if deep_colour:
        raise InputError(
            f"{path}: 16-bit colour would lose its depth. Save it as 16-bit grey or 8-bit colour."
        )
    if picture.mode in ("I", "F") or picture.mode.startswith("I;16"):
        return np.asarray(picture)
    if picture.has_transparency_data:
        picture = PIL.Image.alpha_composite(
            PIL.Image.new("RGBA", picture.size, _WHITE), picture.convert("RGBA")
        )
    return np.asarray(picture.convert("L" if picture.mode in ("1", "L") else "RGB"))


def _to_unit_range(pixels: np.ndarray, name: str) -> np.ndarray:
    """8-bit images keep their scale. Deeper ones are stretched, as they rarely fill their type's range."""
    if pixels.size == 0 or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] == 3)):
        raise InputError(f"{name}: shape {pixels.shape} is neither (height, width) nor (height, width, 3)")
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels, dtype=np.float32) / np.float32(255)
    values = np.ascontiguousarray(pixels, dtype=np.float64)
    if not np.isfinite(values).all():
        raise InputError(f"{name}: holds NaN or infinite pixels")
    return ((values - values.min()) / (np.ptp(values) or 1)).astype(np.float32)


def _shrink(pixels: np.ndarray, height: int) -> np.ndarray:
    size = (max(1, round(pixels.shape[1] * height / len(pixels))), height)
    channels = [
        np.asarray(PIL.Image.fromarray(channel).resize(size, PIL.Image.Resampling.BICUBIC))
        for channel in np.moveaxis(np.atleast_3d(pixels), 2, 0)
    ]
    return np.clip(channels[0] if pixels.ndim == 2 else np.dstack(channels), 0, 1)
