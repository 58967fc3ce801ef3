"""Colour DCT patches: the low frequencies of each channel, on a grid without overlap."""

import numpy as np
from scipy.fft import dctn

from evoweight.descriptors.local import LocalDescriptors
from evoweight.descriptors.settings import DctSettings

_FREQUENCIES = 8


def describe(pixels: np.ndarray, settings: DctSettings) -> LocalDescriptors:
    """Descriptors of a float image in [0, 1]. Grey counts as three channels; partial patches are left."""
    height, width = pixels.shape[:2]
    side, kept = settings.patch, min(settings.patch, _FREQUENCIES)
    rows, columns = height // side, width // side
    colour = np.broadcast_to(pixels.reshape(height, width, -1), (height, width, 3))
    patches = colour[: rows * side, : columns * side].reshape(rows, side, columns, side, 3)
    patches = np.ascontiguousarray(patches.transpose(0, 2, 4, 1, 3), dtype=np.float32)
    coefficients = dctn(patches, axes=(3, 4), norm="ortho")[..., :kept, :kept]
    ys, xs = (np.indices((rows, columns)).reshape(2, -1) + 0.5) * side
    vectors = coefficients.reshape(rows * columns, 3 * kept * kept)
    return LocalDescriptors(vectors, np.column_stack([xs / width, ys / height]))
