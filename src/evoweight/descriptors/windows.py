"""Sliding windows of a series at several lengths, each as a few points. A position's y is the channel."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Descriptor, Effort, steps_about

_STARTS_A_LENGTH, _MOST_WINDOWS = 16, 2000
# Of the channel's spread. Windows that are much flatter count as flat, and not as magnified noise.
_NOISE = 0.05
_SPREAD_WEIGHT, _LEVEL_WEIGHT, _LENGTH_WEIGHT = 0.3, 0.3, 0.5


class Windows(Descriptor):
    takes, effort = "series", Effort(1.5, 0.0006, 5e-5)
    sentence = "sliding windows of {lengths} steps, as their shapes, levels, slopes or spectra"
    encoding = {"encoder": "fisher", "words": 64, "grids": (1,), "position": "xy", "components": 11}

    kind: Literal["windows"] = "windows"
    lengths: Annotated[tuple[Annotated[int, Field(ge=2)], ...], Field(min_length=1)] = (8, 16, 32, 64)
    """The lengths of the windows, in steps."""
    points: Annotated[int, Field(ge=2, le=64)] = 8
    """How many values describe a window."""
    view: Literal["shape", "level", "slope", "spectrum"] = "shape"
    """What is described: the window's `shape`, its `level` too, its `slope`, or its `spectrum`."""

    def describe(self, values: np.ndarray) -> Described:
        """Beside its points, a window gives its spread, its level and its length."""
        values = np.diff(values, axis=0) if self.view == "slope" and len(values) > 1 else values
        (steps, channels), vectors, positions = values.shape, [], []
        noise = values.std(axis=0)[:, None] + 1e-9
        totals = np.vstack([np.zeros(channels), np.cumsum(values - values.mean(axis=0), axis=0)])
        for wanted in self.lengths:
            length = min(wanted, steps)
            stride = max(1, length // _STARTS_A_LENGTH, (steps - length) * channels // _MOST_WINDOWS)
            windows = sliding_window_view(values, length, axis=0)[::stride]
            starts, level = np.arange(len(windows)) * stride, windows.mean(axis=2, keepdims=True)
            spread = windows.std(axis=2, keepdims=True) + _NOISE * noise
            if self.view == "spectrum":
                spectra = np.fft.rfft(
                    (windows - level) * np.hanning(length + 2)[1:-1], max(length, 2 * self.points)
                )
                own = 0.3 * np.log(abs(spectra[..., 1 : self.points + 1]) / length**0.5 + 0.003 * noise)
            else:
                own = _means(totals, starts, length, self.points) + values.mean(axis=0)[:, None]
                own = (own if self.view == "level" else (own - level) / spread) / self.points**0.5
            about = _SPREAD_WEIGHT * np.log(spread), _LEVEL_WEIGHT * np.arcsinh(level)
            joined = np.dstack([own, *about, np.full_like(level, _LENGTH_WEIGHT * np.log2(length))])
            vectors.append(joined.reshape(-1, self.points + 3).clip(-1e15, 1e15))
            places = (starts[:, None] + length / 2) / steps, (np.arange(channels) + 0.5) / channels
            positions.append(np.dstack(np.broadcast_arrays(*places)).reshape(-1, 2))
        return Described(np.vstack(vectors, dtype=np.float32), np.vstack(positions))

    def stretch_of(self, sample: Any, vector: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, slice]:
        steps, channels = (values := self.decode(sample)).shape
        return values[:, int(position[1] * channels)], steps_about(
            position[0] * steps, 2 ** (vector[-1] / _LENGTH_WEIGHT)
        )


def _means(totals: np.ndarray, starts: np.ndarray, length: int, points: int) -> np.ndarray:
    """The means of equal stretches of each window, as (windows, channels, points), from running totals."""
    edges = starts[:, None] + np.linspace(0, length, points + 1)
    at_edges = np.stack([np.interp(edges, np.arange(len(own)), own) for own in totals.T], axis=1)
    return np.diff(at_edges) * (points / length)
