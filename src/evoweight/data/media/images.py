"""Images as descriptors see them: upright, float32 in [0, 1], with a last axis of bands unless grey."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.media import sketches
from evoweight.data.media.arrays import read_arrays
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.formats.stacks import axes_of
from evoweight.data.media.intensity import chosen_bands, ranges_of, thinned, to_unit_range
from evoweight.data.media.kinds import ARRAY_SUFFIXES, Finding, ImageSettings, digest_of
from evoweight.data.media.overlays import marked_cells
from evoweight.data.media.planes import Plane, with_gaps_filled
from evoweight.data.media.regions import Cut, cut_out, flattened
from evoweight.support.errors import InputError

LONGEST_SIDE = 20_000
"""The limit, once the image is scaled for descriptors. They hold some 200 bytes for each pixel."""
_LEAST_SIDE, _MOST_ROUGHNESS = 16, 0.9
_DEFAULTS = ImageSettings()


def load_image(
    image: Any,
    max_height: int | None = None,
    settings: ImageSettings = _DEFAULTS,
    decode: Callable[[Any], Cut] = cut_out,
) -> np.ndarray:
    """With a common `size`, it gets the area of that square, and keeps its proportions."""
    pixels = _read_pixels(image, settings, decode)[0]
    if settings.learned and settings.learned.window:
        pixels = _central_square(pixels, settings.learned.window)
    wanted = _scaled_height(image, pixels, max_height, settings)
    if wanted == len(pixels):
        return pixels
    from evoweight.data.media.resampling import resized  # Slow to import.

    return resized(pixels, wanted)


def _central_square(pixels: np.ndarray, side: int) -> np.ndarray:
    lacking = [max(0, side - length) for length in pixels.shape[:2]]
    padding = [(each // 2, each - each // 2) for each in lacking] + [(0, 0)] * (pixels.ndim - 2)
    filled = np.pad(pixels, padding, "symmetric") if any(lacking) else pixels
    top, left = ((length - side) // 2 for length in filled.shape[:2])
    return np.ascontiguousarray(filled[top : top + side, left : left + side])


def _scaled_height(image: Any, pixels: np.ndarray, max_height: int | None, settings: ImageSettings) -> int:
    height, width = pixels.shape[:2]
    is_kept = settings.size in (None, round((height * width) ** 0.5))
    wanted = height if is_kept else max(1, round((settings.size or 0) * (height / width) ** 0.5))
    wanted = min(wanted, max_height or wanted)
    if max(height, width) * wanted / height > LONGEST_SIDE:
        raise InputError(
            f"{name_of(image)}: it has {width} x {height} pixels, and the limit for a side, once it is "
            f"scaled, is {LONGEST_SIDE:,}. Set 'tiles', or 'images.size'."
        )
    return wanted


def read(sample: Any, max_height: int | None, images: ImageSettings) -> np.ndarray:
    return load_image(sample, max_height, images)


def inspect(sample: Any, images: ImageSettings, max_height: int | None = None) -> Finding:
    pixels, stored_type, plane, held = _read_pixels(sample, images, cut_out)
    _scaled_height(sample, pixels, max_height, images)
    values, is_rgb = plane.values, plane.is_rgb
    is_grey = is_rgb and all(np.array_equal(values[..., 0], values[..., band]) for band in (1, 2))
    # Each pixel against the next, since NumPy is slow along so short an axis as that of the bands.
    flat, bands = pixels.ravel(), np.atleast_3d(pixels).shape[2]
    return Finding(
        stored_type,
        np.array_equal(flat[bands:], flat[:-bands]),
        pixels.shape[0] * pixels.shape[1],
        plane.note,
        content=digest_of(
            values[..., 0] if is_grey else values,
            f"{values.shape[:2]} {plane.alpha is None or digest_of(plane.alpha)}",
        ),
        bands=1 if is_grey else values.shape[2],
        is_rgb=is_rgb,
        is_cut=isinstance(sample, tuple) or (isinstance(sample, Excerpt) and sample.is_region),
        shorter_side=min(pixels.shape[:2]),
        darkest=float(values.min()),
        brightest=float(values.max()),
        sketch=sketches.of_image(np.atleast_3d(pixels)),
        mean=float(thinned(values).mean(dtype=float)),
        stored_type=stored_type,
        ranges=() if stored_type == "uint8" else ranges_of(plane),
        stain_names=plane.stain_names,
        patient=plane.patient,
        study=plane.study,
        spacing=plane.spacing,
        marked=marked_cells(pixels),
        held=held,
    )


def claims(path: Path) -> bool:
    """In an array of two axes, a pixel is like its neighbours both ways. In descriptors it is not."""
    if path.suffix.lower() not in ARRAY_SUFFIXES or {"descriptors", "positions"} & {
        *(arrays := read_arrays(path, mapped=True))
    }:
        return False
    values = np.asarray(arrays.get("image", next(iter(arrays.values()), ())))
    if values.ndim != 2 or "image" in arrays:
        return "Z" not in axes_of(values.shape)
    if min(values.shape) < _LEAST_SIDE or values.dtype.kind not in "buif":
        return False
    # Each dimension of a descriptor has a usual value of its own, which is no likeness between rows.
    detail = np.nan_to_num(values[:512, :512].astype(float), posinf=0, neginf=0)
    detail -= detail.mean(axis=0)
    return all(np.diff(detail, axis=axis).var() < _MOST_ROUGHNESS * detail.var() for axis in (0, 1))


def _read_pixels(
    sample: Any, settings: ImageSettings, decode: Callable[[Any], Cut]
) -> tuple[np.ndarray, str, Plane, int]:
    """The pixels, the type that they were stored in, their values before scaling, and the bytes held."""
    if isinstance(sample, Excerpt) and sample.stains and settings.channel is None:
        settings = settings.model_copy(update={"channel": "all"})
    try:
        cut = decode(sample)
        chosen = [chosen_bands(plane, settings) for plane in _chosen_planes(cut.planes, settings)]
        if settings.channel is None and (bands := chosen[0].values.shape[2]) > 1 and not chosen[0].is_rgb:
            raise InputError(
                f"it holds {bands} channels that are not RGB. Set 'images.channel' to a band, counted "
                "from 0, or set it to all."
            )
        stored = chosen[0].values.dtype
        if stored.kind == "f":
            chosen = [with_gaps_filled(plane, ~np.isfinite(plane.values)) for plane in chosen]
        plane = chosen[0] if len(chosen) == 1 else _projected(chosen, str(settings.projection))
        if cut.inside is not None and settings.size_is == "cropping":
            raise InputError(
                "it has a mask, which gives it its size. Set 'images.size_is' to real or resolution."
            )
        plane = plane if cut.inside is None else _masked(plane, flattened(cut.inside))
        pixels = to_unit_range(plane, stored, settings)
    except InputError as error:
        raise InputError(f"{name_of(sample)}: {error}") from None
    if plane.alpha is not None:
        pixels = (pixels * plane.alpha + (1 - plane.alpha)).astype(np.float32)
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels, stored.name, plane, cut.held


def _masked(plane: Plane, inside: np.ndarray) -> Plane:
    """What is outside gets the mean of the inside, so that nothing of it shows."""
    if not inside.any():
        raise InputError("its outline holds no pixel")

    def filled(values: np.ndarray) -> np.ndarray:
        return np.where(inside[..., None], values, values[inside].mean(axis=0, dtype=np.float64))

    return plane._replace(
        values=filled(plane.values), alpha=None if plane.alpha is None else filled(plane.alpha)
    )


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
            "or 'images.projection' to max or mean. If they are slices, the features 'volume' take them all."
        )
    return planes


def _projected(planes: list[Plane], projection: str) -> Plane:
    if len({(plane.values.shape, plane.values.dtype) for plane in planes}) > 1:
        raise InputError("its planes differ in size or type, so they have no projection. Set 'images.plane'.")
    combine = np.max if projection == "max" else np.mean
    alphas = [plane.alpha for plane in planes if plane.alpha is not None]
    alpha = combine(alphas, axis=0) if len(alphas) == len(planes) else None
    return planes[0]._replace(values=combine([plane.values for plane in planes], axis=0), alpha=alpha)
