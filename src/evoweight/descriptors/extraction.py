"""From a sample to its local descriptors. A new kind needs a module, its settings and a line here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evoweight.descriptors import dct, phow
from evoweight.descriptors.local import LocalDescriptors
from evoweight.descriptors.settings import FeatureSettings
from evoweight.samples.images import Image, load_image

_DESCRIBERS: dict[str, Callable[[np.ndarray, Any], LocalDescriptors]] = {
    "phow": phow.describe,
    "dct": dct.describe,
}


def extract(image: Image, settings: FeatureSettings) -> LocalDescriptors:
    return _DESCRIBERS[settings.kind](load_image(image, settings.max_height), settings)
