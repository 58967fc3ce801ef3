"""Features that describe a whole sample by one vector."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from evoweight.descriptors import lpq, ltp
from evoweight.descriptors.settings import FeatureSettings, PixelSettings
from evoweight.parallel import thread_map
from evoweight.samples.images import load_image

_DESCRIBERS: dict[str, Callable[[np.ndarray, Any], np.ndarray]] = {"ltp": ltp.describe, "lpq": lpq.describe}


def describe_all(samples: Iterable[Any], settings: FeatureSettings, threads: int) -> np.ndarray:
    """One row a sample."""
    assert isinstance(settings, PixelSettings)

    def describe(image: Any) -> np.ndarray:
        return _DESCRIBERS[settings.kind](load_image(image, settings.max_height, settings.images), settings)

    return np.array(list(thread_map(describe, samples, threads)))
