"""What every descriptor returns."""

from typing import NamedTuple

import numpy as np


class LocalDescriptors(NamedTuple):
    vectors: np.ndarray
    """(descriptors, dimensions), uint8 or float32."""
    positions: np.ndarray
    """(descriptors, 2): x and y, each as a fraction of the sample's extent."""
