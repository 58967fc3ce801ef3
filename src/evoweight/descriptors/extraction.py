"""From a sample to its local descriptors. A new kind needs a module, its settings and a line here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evoweight.descriptors import dct, imported, phow
from evoweight.descriptors.local import LocalDescriptors
from evoweight.descriptors.settings import FeatureSettings
from evoweight.samples.images import load_image


def _of_pixels(
    describe: Callable[[np.ndarray, Any], LocalDescriptors],
) -> Callable[[Any, Any], LocalDescriptors]:
    return lambda image, settings: describe(load_image(image, settings.max_height, settings.images), settings)


_DESCRIBERS: dict[str, Callable[[Any, Any], LocalDescriptors]] = {
    "phow": _of_pixels(phow.describe),
    "dct": _of_pixels(dct.describe),
    "descriptors": imported.describe,
}


def extract(sample: Any, settings: FeatureSettings) -> LocalDescriptors:
    return _DESCRIBERS[settings.kind](sample, settings)
