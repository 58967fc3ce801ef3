"""From a sample to its descriptors. A kind's reader and module are imported only when it is used."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from evoweight.descriptors.settings import FeatureSettings
from evoweight.parallel import thread_map
from evoweight.samples.media import reader_of


def extract(sample: Any, settings: FeatureSettings) -> Any:
    """`LocalDescriptors` for a kind that has words, and one vector for the others."""
    settings.require_extra()
    content = reader_of(settings.takes).read(sample, **settings.reading)
    return import_module(settings.module).describe(content, settings)


def describe_all(samples: Iterable[Any], settings: FeatureSettings, threads: int) -> np.ndarray:
    """One row a sample."""

    def describe(sample: Any) -> np.ndarray:
        found = extract(sample, settings)
        return found if isinstance(found, np.ndarray) else found.whole.ravel()

    return np.array(list(thread_map(describe, samples, threads)))
