"""What the descriptors of images share."""

from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from evoweight.data.media.kinds import ImageSettings
from evoweight.descriptors.descriptor import Descriptor

_GREY = np.array([0.2989, 0.5870, 0.1140], dtype=np.float32)


class PixelDescriptor(Descriptor):
    """It describes floats from 0 to 1, grey or RGB."""

    takes = "images"
    sees_colour: ClassVar[bool] = False
    max_height: PositiveInt | None = None
    images: ImageSettings = ImageSettings()

    def as_seen(self, image: Any) -> np.ndarray:
        """For figures."""
        pixels = self.decode(image)
        return pixels if self.sees_colour else to_grey(pixels)

    def patch_side(self, height: int) -> int:
        """The pixels to show around a descriptor."""
        return max(1, height // 4)


def to_grey(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else (pixels * _GREY).sum(axis=2)


def grey_levels(pixels: np.ndarray) -> np.ndarray:
    """From 0 to 255 in steps of 1/256: whole again for 8-bit images, and fine enough for 16 bits."""
    return np.rint(to_grey(pixels) * np.float32(255 * 256)) / np.float32(256)
