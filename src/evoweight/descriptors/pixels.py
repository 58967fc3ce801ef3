"""What the descriptors of images share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from evoweight.data.media.excerpt import name_of
from evoweight.data.media.images import load_image
from evoweight.data.media.kinds import ImageSettings
from evoweight.data.media.regions import cut_out, mask_for
from evoweight.descriptors.descriptor import Described, Descriptor, Shared
from evoweight.descriptors.stains import Picture, picture_of
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError

_GREY = np.array([0.2989, 0.5870, 0.1140], dtype=np.float32)


class PixelDescriptor(Descriptor):
    """It describes floats from 0 to 1: grey, RGB, or any number of other bands."""

    takes = "images"
    sees_colour: ClassVar[bool] = False
    max_height: PositiveInt | None = None
    """Taller images shrink to this height."""
    picture: Picture = "given"
    """What is described: the image as `given`, its `logarithm`, or by colour deconvolution its
    `haematoxylin`, `eosin` or `dab`.
    """
    images: ImageSettings = ImageSettings()
    """Filled in from the data set's `images`."""

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        once = (Shared() if shared is None else shared).once
        options: tuple[Any, Any] = self.reading()["max_height"], self.images
        pixels = once(
            options, lambda: load_image(sample, *options, lambda f: once("file", lambda: cut_out(f)))
        )
        inside = once(("mask", pixels.shape[:2]), lambda: mask_for(sample, pixels.shape))
        try:
            pixels = once((options, self.picture), lambda: picture_of(pixels, self.picture))
            return self.describe(pixels) if inside is None else self.describe_inside(pixels, inside)
        except InputError as error:
            raise InputError(f"{name_of(sample)}: {error}") from None

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        return only_inside(self.describe(pixels), inside)

    def cost(self, sizes: Sequence[int], kept: int) -> Cost:
        """Images that are brought to a common size have their full size only while they are decoded."""
        if not self.images.size:
            return super().cost(sizes, kept)
        scaled = super().cost([self.images.size**2] * len(sizes), kept)
        return replace(scaled, seconds=scaled.seconds + sum(sizes) * 5e-9, decoding_mb=max(sizes) * 1e-4)

    def as_seen(self, image: Any) -> np.ndarray:
        """The image as this descriptor sees it, for figures."""
        return (grey_or_rgb if self.sees_colour else to_grey)(self.decode(image))

    def patch_side(self, height: int) -> int:
        """The pixels to show around a descriptor."""
        return max(1, height // 4)


class PixelSummary(PixelDescriptor):
    """It gives one vector for all that is inside. A subclass gives `describe_inside`."""

    def describe(self, pixels: np.ndarray) -> Described:
        return self.describe_inside(pixels, np.ones(pixels.shape[:2], bool))


class PixelHistogram(PixelSummary):
    """Every pixel adds to its vector."""


def only_inside(found: Described, inside: np.ndarray) -> Described:
    last = np.array(inside.shape[::-1]) - 1
    columns, rows = np.minimum(found.positions * (last + 1), last).astype(np.intp).T
    kept = inside[rows, columns]
    return Described(found.vectors[kept], found.positions[kept], found.whole)


def to_grey(pixels: np.ndarray) -> np.ndarray:
    pixels = grey_or_rgb(pixels)
    if pixels.ndim == 2:
        return pixels
    # A sum along so short an axis would take NumPy several times as long.
    return pixels[..., 0] * _GREY[0] + pixels[..., 1] * _GREY[1] + pixels[..., 2] * _GREY[2]


def grey_or_rgb(pixels: np.ndarray) -> np.ndarray:
    """Other numbers of bands are averaged."""
    return pixels if pixels.shape[2:] in ((), (3,)) else pixels.mean(axis=2)


def with_bands(pixels: np.ndarray, bands: int) -> np.ndarray:
    """The image as (height, width, bands). Grey stands for three equal colours."""
    if bands == 1 or (pixels.ndim, bands) == (2, 3):
        return np.repeat(to_grey(pixels)[..., None], bands, axis=2)
    if (found := np.atleast_3d(pixels).shape[2]) != bands:
        raise InputError(f"it has {found} channel(s), but the features are made for {bands} ('bands')")
    return pixels


def grey_levels(pixels: np.ndarray) -> np.ndarray:
    """Grey levels from 0 to 255, in steps of 1/256.

    They are whole for 8-bit images, and fine enough for 16 bits.
    """
    return np.rint(to_grey(pixels) * np.float32(255 * 256)) / np.float32(256)
