"""Local phase quantisation (Ojansivu and Heikkila), with Gaussian-derivative filters and decorrelation."""

from functools import cache
from typing import Literal

import numpy as np

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.pixels import PixelHistogram, grey_levels

WINDOWS = (3, 5)

_CORRELATION = 0.9
# On a flat patch every response is zero, and rounding would set the bits.
_ZERO = 1e-9


class Lpq(PixelHistogram):
    """Windows of 3 and of 5 pixels are joined, which gives 512 values."""

    effort = Effort(0.03)
    sentence = "local phase quantisation [@ojansivu2008]"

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
    from evoweight.descriptors.patch_kernels import signs_of_responses

    if min(levels.shape) < window:
        return np.empty((0, 0), np.uint8)
    return signs_of_responses(np.array(levels, np.float64, order="C"), _filters(window), window, _ZERO)


@cache
def _filters(window: int) -> np.ndarray:
    """The filters, as (window * window, 8).

    Each column gives one bit, and is decorrelated and flipped for convolution.
    """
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
    correlations = _CORRELATION ** np.linalg.norm(places[:, None] - places, axis=2)
    rotation = np.linalg.svd(scaled @ correlations @ scaled.T)[2]
    # Signs depend on the LAPACK, and would permute the bins of a saved model.
    rotation *= np.sign(rotation[np.arange(8), (np.abs(rotation) > 0.5).argmax(axis=1)])[:, None]
    return np.ascontiguousarray((rotation @ kernels).T[::-1])
