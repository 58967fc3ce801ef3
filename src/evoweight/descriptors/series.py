"""Sliding windows of each channel at several lengths: their shape, spread and level."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Descriptor, Effort, in_time, steps_about

_POINTS = 8
_MOST_WINDOWS = 4000
# Of the channel's spread. Windows that are much flatter count as flat, and not as magnified noise.
_NOISE = 0.05
_SPREAD_WEIGHT, _LEVEL_WEIGHT, _LENGTH_WEIGHT = 0.3, 0.3, 0.5
_CHANNEL_WEIGHT = 3


class Series(Descriptor):
    """A window gives its standardised shape at 8 points, the logarithm of its spread, and its level.

    `1-nn` is scored beside these words. It takes the nearest training series by Euclidean distance, after all
    are stretched to the median length. There is no time warping, so it is the weakest usual baseline.
    """

    takes, baseline, effort = "series", "1-nn", Effort(5)
    sentence = "sliding windows of {windows} steps"
    encoding = {"words": 200, "grids": (1, 2, 4), "sample_per_image": 1024}

    kind: Literal["series"] = "series"
    windows: tuple[Annotated[int, Field(ge=2)], ...] = (8, 16, 32, 64)
    """The lengths of the windows, in steps. Without any, only the series itself is kept."""

    def whole_length(self, size: int) -> int:
        return size

    def describe(self, values: np.ndarray) -> Described:
        """A series that is shorter than every window is one window."""
        steps, channels = values.shape
        if not self.windows:
            return Described(whole=values)
        lengths = [length for length in self.windows if length <= steps] or [steps]
        vectors, times = [], []
        for length in lengths:
            stride = 1 + (steps - length) // _MOST_WINDOWS
            for channel, series in enumerate(values.T):
                described = _windows(series, length, stride)
                which = np.tile(_CHANNEL_WEIGHT * (np.arange(channels) == channel), (len(described), 1))
                vectors.append(np.hstack([described, which], dtype=np.float32))
                times.append((np.arange(len(described)) * stride + length / 2) / steps)
        return Described(np.vstack(vectors), in_time(np.concatenate(times)), values)

    def stretch_of(self, sample: Any, vector: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, slice]:
        steps, channels = (values := self.decode(sample)).shape
        length = 2 ** (vector[-channels - 1] / _LENGTH_WEIGHT)
        return values[:, vector[-channels:].argmax()], steps_about(position[0] * steps, length)


def _windows(series: np.ndarray, length: int, stride: int) -> np.ndarray:
    windows = sliding_window_view(series, length)[::stride]
    level, spread = windows.mean(axis=1, keepdims=True), windows.std(axis=1, keepdims=True)
    spread += _NOISE * series.std() or 1e-6
    # Each point is the mean of an equal stretch of the window.
    edges = np.clip(np.arange(_POINTS + 1) * length - _POINTS * np.arange(length)[:, None], 0, _POINTS)
    stretches = np.diff(edges) / length
    shape = (windows - level) @ stretches / (spread * _POINTS**0.5)
    about = (_SPREAD_WEIGHT * np.log(spread), _LEVEL_WEIGHT * np.arcsinh(level))
    return np.hstack([shape, *about, np.full_like(level, _LENGTH_WEIGHT * np.log2(length))])
