"""Mel cepstra of each frame, with their first and second differences."""

from typing import Literal

import numpy as np
from scipy import fft, ndimage

from evoweight.descriptors.descriptor import Described, Effort, in_time
from evoweight.descriptors.spectrogram import Spectrogram, SpectrogramDescriptor

_COEFFICIENTS = 13
_SLOPE = np.array([-2, -1, 0, 1, 2]) / 10


class Cepstra(SpectrogramDescriptor):
    effort = Effort(0.2, kept_mb=2e-4)
    sentence = "mel cepstra with their differences"
    encoding = {
        "encoder": "fisher",
        "words": 32,
        "grids": (1,),
        "position": "xy",
        "components": 39,
        "softness": 4,
    }

    kind: Literal["cepstra"] = "cepstra"
    centred: bool = True
    """Subtract the mean over the sound, and with it much of the voice and the microphone."""

    def describe_spectrogram(self, found: Spectrogram) -> Described:
        cepstra = fft.dct(found.bels, norm="ortho")[:, :_COEFFICIENTS]
        cepstra -= cepstra.mean(axis=0) if self.centred else 0
        slopes = ndimage.correlate1d(cepstra, _SLOPE, axis=0, mode="nearest")
        bends = ndimage.correlate1d(slopes, _SLOPE, axis=0, mode="nearest")
        vectors = np.hstack([cepstra, 4 * slopes, 8 * bends], dtype=np.float32)
        return Described(vectors[:: found.stride], in_time(found.times[:: found.stride]))
