"""How stored values become black and white: by one range, learned from the training images."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from evoweight.data.media.kinds import Finding, ImageSettings, Learned
from evoweight.data.media.planes import Plane
from evoweight.support.errors import InputError, listed

_STRAY_PIXELS, _STRAY_IMAGES, _LEAST_SHARE_OF_A_DEPTH = 0.001, 0.05, 0.1
_MOST_PIXELS_SORTED = 250_000
_OVERSHOOT = 1.5
"""Resampling takes floats from 0 to 1 a little past those ends."""
_FAR_OFF = 32
_BORDER = 4
_SMALLER_IMAGES = 0.02
"""The share of images that may be smaller than the window, and are mirrored to fill it."""


def thinned(values: np.ndarray) -> np.ndarray:
    """Enough of an image's pixels for its statistics, as (pixels, bands)."""
    step = max(1, int((values.shape[0] * values.shape[1] / _MOST_PIXELS_SORTED) ** 0.5))
    return values[::step, ::step].reshape(-1, values.shape[2])


def ranges_of(plane: Plane) -> list[list[float]]:
    """Each band's range without hot and dead pixels. Red, green and blue share one, to keep their balance."""
    pixels = thinned(plane.values).astype(float)
    pixels = pixels.reshape(-1, 1) if plane.is_rgb else pixels
    lows = np.quantile(pixels, _STRAY_PIXELS, axis=0, method="higher")
    return np.column_stack([lows, np.quantile(pixels, 1 - _STRAY_PIXELS, axis=0, method="lower")]).tolist()


def learned_from(training: Collection[Finding], settings: ImageSettings) -> ImageSettings:
    """The settings, with the depths, the ranges, the window and the order of stains of these images."""
    types = Counter(seen.stored_type for seen in training)
    depths = sorted(name for name, count in types.items() if count >= _LEAST_SHARE_OF_A_DEPTH * len(training))
    orders = Counter(tuple(seen.stain_names) for seen in training if seen.stain_names)
    stains = max(sorted(orders), key=orders.__getitem__, default=())
    ranges = [by_band for seen in training if seen.ranges and (by_band := _in_order(seen, stains))]
    if len(set(map(len, ranges))) > 1:
        ranges = [[[min(low for low, _ in by_band), max(high for _, high in by_band)]] for by_band in ranges]
    lows, highs = np.array(ranges).T if ranges and not settings.range else np.empty((2, 0, 1))
    learned = Learned(depths=tuple(depths), stains=stains, ranges=tuple(map(_common_range, lows, highs)))
    if settings.size_is == "cropping":
        sides = [seen.shorter_side for seen in training]
        learned = learned.model_copy(update={"window": _window(sides)})
    # Objects that are cut from their fields share a magnification.
    size_is = settings.size_is or ("real" if all(seen.is_cut for seen in training) else None)
    return settings.model_copy(update={"learned": learned, "size_is": size_is})


def _in_order(seen: Finding, stains: Sequence[str]) -> Sequence[Sequence[float]]:
    """Nothing, if a band was picked by its number and is another stain in this file."""
    if list(seen.stain_names) == list(stains) or sorted(seen.stain_names) != sorted(stains):
        return seen.ranges
    is_whole = len(seen.ranges) == len(stains)
    return [seen.ranges[seen.stain_names.index(stain)] for stain in stains] if is_whole else []


def _common_range(lows: np.ndarray, highs: np.ndarray) -> tuple[float, float]:
    """It is widened to round numbers, so that a few more images seldom change it."""
    low = np.quantile(lows, _STRAY_IMAGES, method="lower")
    high = np.quantile(highs, 1 - _STRAY_IMAGES, method="higher")
    step = 2 ** np.ceil(np.log2(high - low or abs(high) or 1)) / 4
    black = np.floor(low / step) * step
    return float(black), float(max(np.ceil(high / step) * step, black + step))


def chosen_bands(plane: Plane, settings: ImageSettings) -> Plane:
    plane, channel = _with_stains_in_order(plane, settings.learned), settings.channel
    if not isinstance(channel, int):
        return plane
    if channel >= (count := plane.values.shape[2]):
        raise InputError(f"'images.channel' is {channel}, counted from 0, but it has {count} channel(s)")
    return plane._replace(values=plane.values[..., channel : channel + 1], is_rgb=False)


def _with_stains_in_order(plane: Plane, learned: Learned | None) -> Plane:
    """Channels that have no names, here or in training, go by their place."""
    if not (learned and learned.stains and plane.stain_names) or plane.stain_names == learned.stains:
        return plane
    if sorted(plane.stain_names) == sorted(learned.stains):
        order = [plane.stain_names.index(stain) for stain in learned.stains]
        return plane._replace(values=plane.values[..., order], stain_names=learned.stains)
    if learned.refuses_others:
        raise InputError(
            f"its channels are {listed(plane.stain_names)}, but the model's are {listed(learned.stains)}"
        )
    return plane


def to_unit_range(plane: Plane, stored: np.dtype, settings: ImageSettings) -> np.ndarray:
    """8-bit images keep their scale. Deeper ones rarely fill their type, so they get the learned range."""
    values, learned = plane.values, settings.learned
    if stored.kind not in "buif":
        raise InputError("it holds pixels that are not real numbers")
    ranges: Sequence[Sequence[float]]
    if learned and learned.rescale:
        # Whatever they were stored in, the values are now in the units of training.
        values, ranges = (
            values * np.float64(learned.rescale),
            [(0, 255)] if learned.is_eight_bit and not settings.range else _ranges_for(settings),
        )
    else:
        if learned and learned.refuses_others:
            _refuse_another_depth(values, stored, settings)
        if stored == np.uint8 and not settings.range:
            return np.ascontiguousarray(values, dtype=np.float32) / np.float32(255)
        top = _white_of_eight_bits(values, stored) if learned and learned.is_eight_bit else None
        ranges = [(0, top)] if top and not settings.range else _ranges_for(settings)
    if len(ranges) not in (1, values.shape[2]):
        # Nothing is learned yet, or a model of 0.2.0 reads it: the image is stretched by itself.
        axes = None if plane.is_rgb else (0, 1)
        ranges = np.column_stack([values.min(axis=axes), values.max(axis=axes)]).tolist()
    black, white = np.array(ranges, np.float64).T
    shifted = np.ascontiguousarray(values, dtype=np.float64) - black
    return np.clip(shifted / np.where(white == black, 1, white - black), 0, 1).astype(np.float32)


def _ranges_for(settings: ImageSettings) -> Sequence[Sequence[float]]:
    ranges = [settings.range] if settings.range else settings.learned.ranges if settings.learned else ()
    return [ranges[settings.channel]] if isinstance(settings.channel, int) and len(ranges) > 1 else ranges


def _white_of_eight_bits(values: np.ndarray, stored: np.dtype) -> float | None:
    """Python turns 8-bit pixels into floats or wide integers, from 0 to 255 or from 0 to 1."""
    if stored.kind in "ui" and stored.itemsize < 4:
        return None
    whites = (255,) if stored.kind in "ui" else (1, 255)
    low, high = float(values.min()), float(values.max())
    return next((w for w in whites if (1 - _OVERSHOOT) * w <= low and high <= _OVERSHOOT * w), None)


def _refuse_another_depth(values: np.ndarray, stored: np.dtype, settings: ImageSettings) -> None:
    """Deep types may all hold the same units, as DICOM's do. So among them, only the values can tell."""
    learned, ranges = settings.learned, _ranges_for(settings)
    assert learned
    white = 255 if learned.is_eight_bit else float(np.abs(ranges).max(initial=0))
    if stored == np.uint8:
        fits = stored.name in learned.depths
    elif learned.is_eight_bit:
        fits = bool(_white_of_eight_bits(values, stored))
    else:
        brightest = float(np.quantile(abs(thinned(values).astype(float)), 1 - _STRAY_PIXELS))
        is_too_dim = stored.kind == "f" and 0 < brightest <= 1 < white / _FAR_OFF
        fits = not is_too_dim and not (white <= _OVERSHOOT and brightest > _FAR_OFF * white)
    if not fits:
        raise InputError(
            f"it is {stored.name}, with values up to {float(values.max()):g}, but the model takes "
            f"{' or '.join(learned.depths)}, with values up to about {white:g}. Give the factor that "
            "converts the new values, as --rescale or load_model(rescale=...). From 8 bits to 12: 16."
        )


def _window(sides: list[int]) -> int:
    """Filters and compression mark an image's border. The smallest lose theirs, or it would betray them."""
    least = int(np.quantile(sides, _SMALLER_IMAGES, method="lower"))
    return least - 2 * min(_BORDER, least // 12)
