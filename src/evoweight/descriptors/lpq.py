"""Local phase quantisation (Ojansivu and Heikkila), with Gaussian-derivative filters and decorrelation."""

from functools import cache
from typing import Literal

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelHistogram, grey_levels

WINDOWS = (3, 5)

_CORRELATION = 0.9
# On a flat patch every response is zero, and rounding would set the bits.
_ZERO = 1e-9
_PIXELS_AT_A_TIME = 1 << 14


class Lpq(PixelHistogram):
    effort = Effort(0.15)
    sentence = "local phase quantisation"

    kind: Literal["lpq"] = "lpq"

    def describe_inside(self, pixels: np.ndarray, inside: np.ndarray) -> Described:
        """A histogram of 256 codes for each window. Each sums to 1, or to 0 if the image is too small."""
        levels, counts = grey_levels(pixels), []
        for window in WINDOWS:
            found, margin = codes(levels, window), window // 2
            centres = inside[margin:, margin:][: len(found), : found.shape[1]]
            counts.append(np.bincount(found[centres], minlength=256))
        return Described(whole=np.concatenate([found / max(1, found.sum()) for found in counts]))


def codes(levels: np.ndarray, window: int) -> np.ndarray:
    if min(levels.shape) < window:
        return np.empty((0, 0), np.uint8)
    patches = sliding_window_view(levels.astype(np.float64), (window, window))
    found, step = np.empty(patches.shape[:2], np.uint8), max(1, _PIXELS_AT_A_TIME // patches.shape[1])
    for top in range(0, len(found), step):
        responses = patches[top : top + step].reshape(-1, window * window) @ _filters(window)
        packed = np.packbits(responses > _ZERO, bitorder="little")
        found[top : top + step] = packed.reshape(-1, patches.shape[1])
    return found


@cache
def _filters(window: int) -> np.ndarray:
    """(window * window, 8): one column a bit, decorrelated and flipped for convolution."""
    x, sigma = np.arange(window) - window // 2, 8 / (window - 1)
    waves, positive = np.exp(2j * np.pi * np.outer(x, x) / window), np.maximum(x, 0)
    smooth = (waves @ np.exp(-2 * (sigma * x) ** 2)).real
    smooth /= smooth.max()
    wave = waves @ (positive * np.exp(-((sigma * positive) ** 2)))
    # At window 3 all taps are equally large, and the original's scale is that of an outer one.
    largest = wave[0 if window == 3 else window // 2]
    wave /= max(abs(largest.real), abs(largest.imag))
    pairs = ((smooth, wave), (wave, smooth), (wave, wave), (wave, wave.conj()))
    kernels = np.array([part(np.outer(*pair)).ravel() for pair in pairs for part in (np.real, np.imag)])
    places = np.argwhere(np.ones((window, window)))
    # The uneven scales split repeated eigenvalues.
    scaled = kernels * (1 + 1e-6 * np.arange(7, -1, -1))[:, None]
    correlations = _CORRELATION ** scipy.spatial.distance.cdist(places, places)
    rotation = np.linalg.svd(scaled @ correlations @ scaled.T)[2]
    # Signs depend on the LAPACK, and would permute the bins of a saved model.
    rotation *= np.sign(rotation[np.arange(8), (np.abs(rotation) > 0.5).argmax(axis=1)])[:, None]
    return np.ascontiguousarray((rotation @ kernels).T[::-1])
