"""Patches of a log-mel spectrogram, which do not depend on the recording's gain."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field
from scipy import fft

from evoweight.data.media.audio import Sound
from evoweight.descriptors.descriptor import Described, Descriptor, Effort, in_time, steps_about

_WINDOW_SECONDS, _HOP_SECONDS = 0.04, 0.02
_SPECTRA_A_PATCH = 3
_LOWEST_FREQUENCY = 30
# Under the loudest band of the recording, in bels. Anything fainter counts as silence.
_RANGE = 6
_WINDOWS_AT_A_TIME = 512


class Audio(Descriptor):
    """A descriptor is three spectra of 40 ms, 20 ms apart. Anything 60 dB under the recording's peak is
    silence.
    """

    takes, effort = "audio", Effort(0.2)
    sentence = "log-mel patches of {bands} bands"
    encoding = {"words": 200, "grids": (1, 2, 4)}

    kind: Literal["audio"] = "audio"
    bands: Annotated[int, Field(ge=4)] = 64
    """The number of mel bands."""
    top_frequency: Annotated[float, Field(ge=100)] = 8000
    """The highest frequency that is used, in hertz."""

    def stretch_of(self, sample: Any, vector: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, slice]:
        bels = self._bels(self.decode(sample))
        return bels, steps_about(1 + position[0] * (len(bels) - 2), _SPECTRA_A_PATCH)

    def _bels(self, sound: Sound) -> np.ndarray:
        """Silence has none."""
        span = _LOWEST_FREQUENCY, self.top_frequency
        power = mel_power(sound, self.bands, span, _WINDOW_SECONDS, _HOP_SECONDS)
        return np.log10(power / power.max() + 10.0**-_RANGE).astype(np.float32) if power.any() else power[:0]

    def describe(self, sound: Sound) -> Described:
        if len(bels := self._bels(sound)) < _SPECTRA_A_PATCH:
            return Described()
        windows = sliding_window_view(bels, _SPECTRA_A_PATCH, axis=0)
        patches = windows.reshape(len(windows), -1)
        loudness = patches.mean(axis=1, keepdims=True)
        times = (np.arange(len(patches)) + 0.5) / len(patches)
        return Described(np.hstack([patches - loudness, loudness]), in_time(times))


def mel_power(sound: Sound, bands: int, span: tuple[float, float], *timing: float) -> np.ndarray:
    """The power in each mel band, as (windows, bands).

    The bands are fixed in hertz, so that sampling rates can be mixed. `timing` is the seconds of a window,
    and from one to the next.
    """
    size, hop = (max(2, round(seconds * sound.rate)) for seconds in timing)
    if len(sound.values) < size:
        return np.empty((0, bands))
    low, high = (np.log1p(hertz / 700) for hertz in span)
    mels = np.linspace(low, high, bands + 2)
    edges, frequencies = 700 * np.expm1(mels), fft.rfftfreq(2 * size, 1 / sound.rate)
    filters = np.array([np.interp(frequencies, edges[at : at + 3], (0, 1, 0)) for at in range(bands)])
    windows, taper, powers = sliding_window_view(sound.values, size)[::hop], np.hanning(size), []
    for start in range(0, len(windows), _WINDOWS_AT_A_TIME):
        some = windows[start : start + _WINDOWS_AT_A_TIME].astype(np.float64)
        spectra = fft.rfft((some - some.mean(axis=1, keepdims=True)) * taper, 2 * size)
        powers.append(np.square(abs(spectra)) @ filters.T)
    return np.vstack(powers)
