"""An image as a kind of descriptor sees it, for figures."""

from typing import Any

import numpy as np

from evoweight.descriptors.grey import to_grey
from evoweight.descriptors.settings import PixelSettings
from evoweight.samples.images import load_image


def as_seen(image: Any, settings: PixelSettings) -> np.ndarray:
    pixels = load_image(image, settings.max_height, settings.images)
    return pixels if settings.sees_colour else to_grey(pixels)
