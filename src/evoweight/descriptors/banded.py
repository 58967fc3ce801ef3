"""Descriptors that look at the brightness, and then at each colour or stain."""

import numpy as np
from pydantic import PositiveInt

from evoweight.descriptors.pixels import PixelDescriptor, with_bands
from evoweight.support.errors import InputError

_OPPONENTS = {"brightness": (1 / 3, 1 / 3, 1 / 3), "redness": (1, -1, 0), "yellowness": (0.5, 0.5, -1)}


class Banded(PixelDescriptor):
    sees_colour = True
    bands: PositiveInt = 3
    """The number of channels in the images. 1 makes them grey."""
    stains: tuple[str, ...] = ()
    """The channels' names. Without them, three channels are red, green and blue."""

    @property
    def has_stains(self) -> bool:
        return bool(self.stains) or self.bands not in (1, 3)

    def planes_of(self, pixels: np.ndarray) -> dict[str, np.ndarray]:
        bands = np.moveaxis(with_bands(pixels, self.bands), 2, 0)
        if self.stains and len(self.stains) != self.bands:
            raise InputError(f"'stains' names {len(self.stains)} channel(s), but 'bands' is {self.bands}")
        if self.has_stains:
            names = self.stains or [f"band{at}" for at in range(self.bands)]
            return {"brightness": bands.mean(axis=0), **dict(zip(names, bands, strict=True))}
        mixing = np.array([*_OPPONENTS.values()] if self.bands == 3 else [[1]], np.float32)
        return dict(zip(_OPPONENTS, np.tensordot(mixing, bands, 1), strict=False))
