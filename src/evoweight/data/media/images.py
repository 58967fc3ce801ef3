"""Images as descriptors see them: upright, float32 in [0, 1], grey or RGB."""

from os import PathLike

import numpy as np
import PIL.Image

from evoweight.data.media.decoding import decode
from evoweight.data.media.kinds import ImageSettings, Seen
from evoweight.data.media.planes import Plane
from evoweight.support.errors import InputError

Image = str | PathLike[str] | np.ndarray

_DEFAULTS = ImageSettings()


def load_image(
    image: Image, max_height: int | None = None, settings: ImageSettings = _DEFAULTS
) -> np.ndarray:
    pixels = _read_pixels(image, settings)[0]
    return _shrink(pixels, max_height) if max_height is not None and len(pixels) > max_height else pixels


def read(sample: Image, max_height: int | None, images: ImageSettings) -> np.ndarray:
    return load_image(sample, max_height, images)


def inspect(sample: Image, images: ImageSettings, **_: object) -> Seen:
    pixels, stored_type = _read_pixels(sample, images)
    return Seen(stored_type, bool((pixels == pixels[0, 0]).all()), pixels.shape[0] * pixels.shape[1])


def _read_pixels(image: Image, settings: ImageSettings) -> tuple[np.ndarray, str]:
    """The pixels of a file or an array, and the type that they were stored in, such as "uint16"."""
    try:
        planes = [_array_plane(image)] if isinstance(image, np.ndarray) else decode(image)
        chosen = [_channel(plane, settings.channel) for plane in _chosen_planes(planes, settings)]
        stored = chosen[0].values.dtype
        values, _, alpha = chosen[0] if len(chosen) == 1 else _projected(chosen, str(settings.projection))
        pixels = _to_unit_range(values, stored, settings.range)
    except InputError as error:
        raise InputError(f"{'image array' if isinstance(image, np.ndarray) else image}: {error}") from None
    if alpha is not None:
        pixels = (pixels * alpha + (1 - alpha)).astype(np.float32)
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels, stored.name


def _array_plane(array: np.ndarray) -> Plane:
    if array.size == 0 or array.ndim not in (2, 3):
        raise InputError(f"its shape {array.shape} is neither (height, width) nor (height, width, channels)")
    return Plane(np.atleast_3d(array), is_rgb=array.shape[2:] == (3,))


def _chosen_planes(planes: list[Plane], settings: ImageSettings) -> list[Plane]:
    if settings.plane is not None:
        if settings.plane >= len(planes):
            raise InputError(
                f"'images.plane' is {settings.plane}, counted from 0, but it has {len(planes)} plane(s)"
            )
        return [planes[settings.plane]]
    if len(planes) > 1 and not settings.projection:
        raise InputError(
            f"it holds {len(planes)} planes. Set 'images.plane' to one of them, counted from 0, "
            "or 'images.projection' to max or mean."
        )
    return planes


def _channel(plane: Plane, channel: int | None) -> Plane:
    channels = plane.values.shape[2]
    if channel is None:
        if channels > 1 and not plane.is_rgb:
            raise InputError(
                f"it holds {channels} channels that are not RGB. Set 'images.channel', counted from 0."
            )
        return plane
    if channel >= channels:
        raise InputError(f"'images.channel' is {channel}, counted from 0, but it has {channels} channel(s)")
    return Plane(plane.values[..., channel : channel + 1], False, plane.alpha)


def _projected(planes: list[Plane], projection: str) -> Plane:
    if len({(plane.values.shape, plane.values.dtype) for plane in planes}) > 1:
        raise InputError("its planes differ in size or type, so they have no projection. Set 'images.plane'.")
    combine = np.max if projection == "max" else np.mean
    alphas = [plane.alpha for plane in planes if plane.alpha is not None]
    alpha = combine(alphas, axis=0) if len(alphas) == len(planes) else None
    return Plane(combine([plane.values for plane in planes], axis=0), planes[0].is_rgb, alpha)


def _to_unit_range(values: np.ndarray, stored: np.dtype, fixed: tuple[float, float] | None) -> np.ndarray:
    """8-bit images keep their scale. Deeper ones are stretched, as they rarely fill their type's range."""
    if stored == np.uint8 and not fixed:
        return np.ascontiguousarray(values, dtype=np.float32) / np.float32(255)
    if stored.kind not in "buif" or not np.isfinite(values).all():
        raise InputError("it holds pixels that are NaN, infinite or not real numbers")
    black, white = fixed or (float(values.min()), float(values.max()))
    shifted = np.ascontiguousarray(values, dtype=np.float64) - black
    return np.clip(shifted / (white - black or 1), 0, 1).astype(np.float32)


def _shrink(pixels: np.ndarray, height: int) -> np.ndarray:
    size = (max(1, round(pixels.shape[1] * height / len(pixels))), height)
    channels = [
        np.asarray(PIL.Image.fromarray(channel).resize(size, PIL.Image.Resampling.BICUBIC))
        for channel in np.moveaxis(np.atleast_3d(pixels), 2, 0)
    ]
    return np.clip(channels[0] if pixels.ndim == 2 else np.dstack(channels), 0, 1)
