"""How loud each band of a sound is, and how much it varies."""

from typing import Literal

import numpy as np

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.spectrogram import Spectrogram, SpectrogramDescriptor


class Spectrum(SpectrogramDescriptor):
    effort = Effort(0.1)
    sentence = "the mean and spread of each mel band"

    kind: Literal["spectrum"] = "spectrum"

    def whole_length(self, size: int) -> int:
        return 2 * self.band_count

    def describe_spectrogram(self, found: Spectrogram) -> Described:
        return Described(whole=np.concatenate([found.bels.mean(axis=0), found.bels.std(axis=0)]))
