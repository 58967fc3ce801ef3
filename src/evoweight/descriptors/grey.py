"""Grey values of an image in [0, 1]."""

import numpy as np

_GREY = np.array([0.2989, 0.5870, 0.1140], dtype=np.float32)


def to_grey(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else (pixels * _GREY).sum(axis=2)


def grey_levels(pixels: np.ndarray) -> np.ndarray:
    """From 0 to 255 in steps of 1/256: whole again for 8-bit images, and fine enough for 16 bits."""
    return np.rint(to_grey(pixels) * np.float32(255 * 256)) / np.float32(256)
