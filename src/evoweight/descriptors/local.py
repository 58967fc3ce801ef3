"""What every descriptor returns."""

from typing import NamedTuple

import numpy as np


class LocalDescriptors(NamedTuple):
    vectors: np.ndarray
    """(descriptors, dimensions), uint8 or float."""
    positions: np.ndarray
    """(descriptors, 2): x and y, each as a fraction of the sample's extent. In a sequence, x is time."""
    whole: np.ndarray | None = None
    """For a kind with a reference method: the sample without words, as (steps, channels)."""


def in_time(fractions: np.ndarray) -> np.ndarray:
    return np.column_stack([fractions, np.zeros(len(fractions))])
