"""What the descriptors of a sound's spectrogram share: it ignores gain, and silence at the ends."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from evoweight.data.media.audio import Sound
from evoweight.descriptors.audio import mel_power
from evoweight.descriptors.descriptor import Described, Descriptor, Shared, steps_about

_WINDOW_SECONDS, _HOP_SECONDS, _LOWEST_FREQUENCY = 0.025, 0.01, 60
_BANDS_A_MEL = 18
# In bels under the loudest: a band that is fainter counts as that faint, and such frames at the ends are cut.
_RANGE, _SILENCE = 5, 3
MOST_FRAMES = 1500
"""Of a longer sound, only every so many frames give a descriptor."""


class Spectrogram(NamedTuple):
    bels: np.ndarray
    """(frames, bands)."""
    times: np.ndarray
    """From 0 to 1. Time passes slowly while it is quiet."""

    @property
    def stride(self) -> int:
        return 1 + len(self.bels) // MOST_FRAMES


class SpectrogramDescriptor(Descriptor):
    """A subclass gives `describe_spectrogram`."""

    takes = "audio"
    top_frequency: Annotated[float, Field(ge=500, le=200_000)] = 7600
    """The highest frequency that is used, in hertz."""

    @property
    def band_count(self) -> int:
        return round(_BANDS_A_MEL * np.log((700 + self.top_frequency) / (700 + _LOWEST_FREQUENCY)))

    @property
    def frames(self) -> int:
        """How many a descriptor covers."""
        return 9

    def stretch_of(self, sample: Any, vector: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, slice]:
        bels, times = self._spectrogram(self.decode(sample))
        return bels, steps_about(float(np.searchsorted(times, position[0])) + 0.5, self.frames)

    def describe_spectrogram(self, found: Spectrogram) -> Described:
        raise NotImplementedError

    def describe(self, sound: Sound) -> Described:
        return self.describe_spectrogram(self._spectrogram(sound))

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        once, key = (Shared() if shared is None else shared).once, (Spectrogram, self.top_frequency)
        return self.describe_spectrogram(once(key, lambda: self._spectrogram(self.decode(sample))))

    def _spectrogram(self, sound: Sound) -> Spectrogram:
        """Silence gives one frame of the faintest level."""
        margin = round(_WINDOW_SECONDS * sound.rate) + 1
        padded = Sound(np.pad(sound.values - sound.values.mean(), margin), sound.rate)
        span = _LOWEST_FREQUENCY, self.top_frequency
        power = mel_power(padded, self.band_count, span, _WINDOW_SECONDS, _HOP_SECONDS)
        if not power.any():
            return Spectrogram(np.full((1, self.band_count), -_RANGE, float), np.array([0.5]))
        loudness = np.log10(power.sum(axis=1) / power.sum(axis=1).max() + 1e-9) + _SILENCE
        heard = np.flatnonzero(loudness > 0)
        kept = slice(heard[0], heard[-1] + 1)
        pace = np.maximum(loudness[kept], 0.05)
        bels = np.log10(power[kept] / power.max() + 10.0**-_RANGE)
        return Spectrogram(bels, (np.cumsum(pace) - pace / 2) / pace.sum())
