"""Small patches of a log-mel spectrogram, each as its lowest spatial frequencies."""

from typing import Annotated, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field
from scipy import fft

from evoweight.descriptors.descriptor import Described, Effort
from evoweight.descriptors.spectrogram import Spectrogram, SpectrogramDescriptor

Side = Annotated[int, Field(ge=5, le=99)]
_LEVEL_WEIGHT = 0.15


class Patches(SpectrogramDescriptor):
    effort = Effort(0.4, kept_mb=1e-4)
    sentence = "patches of the log-mel spectrogram up to {top_frequency:g} Hz"
    encoding = {
        "encoder": "fisher",
        "words": 64,
        "grids": (1,),
        "position": "xy",
        "components": 25,
        "softness": 2,
    }

    kind: Literal["patches"] = "patches"
    shape: tuple[Side, Side] = (9, 9)
    """The size of a patch, in frames of 10 ms and in bands."""

    @property
    def frames(self) -> int:
        return self.shape[0]

    def describe_spectrogram(self, found: Spectrogram) -> Described:
        """Contrast counts by its root, so that faint and marked patterns share words."""
        frames, bands = self.shape[0], min(self.shape[1], found.bels.shape[1])
        padded = np.pad(found.bels, ((frames // 2, (frames - 1) // 2), (bands // 4, bands // 4)), "edge")
        patches = sliding_window_view(padded, (frames, bands))[:: found.stride, ::2]
        kept = 4 if frames * bands < 150 else 5
        across, up = (fft.dct(np.eye(side), norm="ortho")[:, :kept] for side in (frames, bands))
        vectors = (across.T @ patches @ up).reshape(-1, kept * kept)
        vectors[:, 0] *= _LEVEL_WEIGHT
        vectors[:, 1:] /= np.linalg.norm(vectors[:, 1:], axis=1, keepdims=True) ** 0.5 + 0.3
        places = found.times[:: found.stride, None], (np.arange(patches.shape[1]) + 0.5) / patches.shape[1]
        return Described(vectors.astype(np.float32), np.dstack(np.broadcast_arrays(*places)).reshape(-1, 2))
