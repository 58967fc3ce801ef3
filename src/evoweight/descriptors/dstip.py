"""Space-time interest points of depth video, with suppression of flicker (Xia and Aggarwal 2013)."""

import math

import numpy as np
from scipy import ndimage

from evoweight.support.compiled import kernel

_CYCLES_PER_TAU = 0.6
_REACH = 2.5
_LONGEST_FLIP = 2
# Square millimetres. Rounding alone gives a still scene less than this.
_LEAST_RESPONSE = 0.01


def margin_for(tau: float) -> int:
    """The frames on each side that finding a frame's points needs."""
    return math.ceil(_REACH * tau) + 1


def gabor(tau: float) -> np.ndarray:
    """Complex taps that sum to 0, so that distance from the camera alone gives no response."""
    times = np.arange(1 - margin_for(tau), margin_for(tau))
    envelope = np.exp(-(times**2) / (2 * tau**2))
    envelope /= envelope.sum()
    wave = np.exp(2j * np.pi * _CYCLES_PER_TAU / tau * times)
    return envelope * (wave - envelope @ wave)


def correction(depths: np.ndarray, tau: float) -> np.ndarray:
    """For the frames that `response` covers: how long a pixel stays on one side of its middle, on average."""
    first, flat = margin_for(tau) - 1, np.ascontiguousarray(depths).reshape(len(depths), -1)
    return _flip_durations(flat, first, len(depths) - first, round(tau)).reshape(-1, *depths.shape[1:])


def response(blurred: np.ndarray, corrections: np.ndarray, tau: float) -> np.ndarray:
    """The filters' response in a block's own frames and one more on each side."""
    taps, flat = gabor(tau), blurred.reshape(len(blurred), -1)
    band = np.zeros((len(corrections), len(blurred)), complex)
    for frame, row in enumerate(band):
        row[frame : frame + len(taps)] = taps
    energy = np.square(band.real.astype(np.float32) @ flat) + np.square(band.imag.astype(np.float32) @ flat)
    return energy.reshape(corrections.shape) * np.square(corrections)


def peaks(responses: np.ndarray, above: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The strongest local maxima: their responses, and their frame among the block's own, row and column."""
    is_peak = (responses == ndimage.maximum_filter(responses, 3)) & (responses > max(above, _LEAST_RESPONSE))
    places, strengths = np.argwhere(is_peak[1:-1]), responses[1:-1][is_peak[1:-1]]
    best = np.sort(np.argsort(-strengths, kind="stable")[:most])
    return strengths[best], places[best]


@kernel("f4[:, ::1](f4[:, ::1], i8, i8, i8)")
def _flip_durations(depths: np.ndarray, first: int, stop: int, reach: int) -> np.ndarray:
    pixels = depths.shape[1]
    durations = np.empty((stop - first, pixels), np.float32)
    for frame in range(first, stop):
        low, high, runs = depths[frame].copy(), depths[frame].copy(), np.ones(pixels, np.float32)
        for near in depths[frame - reach : frame + reach + 1]:
            for at in range(pixels):
                low[at], high[at] = min(low[at], near[at]), max(high[at], near[at])
        middle = (low + high) * np.float32(0.5)
        for time in range(frame - reach, frame + reach):
            now, then = depths[time], depths[time + 1]
            for at in range(pixels):
                runs[at] += np.float32((now[at] > middle[at]) != (then[at] > middle[at]))
        durations[frame - first] = np.minimum(np.float32(2 * reach + 1) / runs, np.float32(_LONGEST_FLIP))
    return durations
