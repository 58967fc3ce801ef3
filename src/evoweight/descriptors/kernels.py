"""Words without a vocabulary: at each step, fixed random kernels compete in groups (after Hydra)."""

from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Descriptor, Effort

_TAPS, _RIVALS, _GROUPS = 9, 8, 32
_MOST_STEPS, _MOST_CHANNELS_OF_A_GROUP = 2000, 3


class Kernels(Descriptor):
    takes, effort = "series", Effort(6)
    sentence = (
        "counts of the winners among competing random kernels at {dilations} dilations, which are "
        "evoweight's own form of Hydra [@dempster2023]"
    )

    kind: Literal["kernels"] = "kernels"
    dilations: Annotated[int, Field(ge=1, le=20)] = 5
    """How many spacings of the patterns are tried."""

    def whole_length(self, size: int) -> int:
        return 4 * self.dilations * _GROUPS * _RIVALS

    def describe(self, values: np.ndarray) -> Described:
        """Each kernel's summed wins, and how often it comes last, on the series and on its differences."""
        from evoweight.descriptors.patch_kernels import tally_contests

        values = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
        tallies = np.zeros((self.dilations, 2, 2, _GROUPS, _RIVALS))
        for power, side in np.ndindex(self.dilations, 2):
            series, gap = np.diff(values, side, axis=0), 2**power
            steps = np.arange(0, len(series), 1 + len(series) // _MOST_STEPS)
            padded = np.pad(series.astype(np.float32), ((gap * (_TAPS // 2),) * 2, (0, 0)))
            taps = padded[steps[:, None] + gap * np.arange(_TAPS)].reshape(
                len(steps), _TAPS * series.shape[1]
            )
            responses = taps @ _weights(power, side, series.shape[1])
            tally_contests(responses.reshape(-1, _GROUPS, _RIVALS), tallies[power, side])
        return Described(whole=(tallies / np.maximum(tallies.sum(axis=(3, 4), keepdims=True), 1e-12)).ravel())


@cache
def _weights(power: int, side: int, channels: int) -> np.ndarray:
    """The kernels' weights, as (taps x channels, kernels). A group sees the sum of a few channels."""
    rng = np.random.RandomState([power, side])  # Its stream will never change.
    weights = rng.randn(_TAPS, 1, _GROUPS, _RIVALS)
    weights -= weights.mean(axis=0)
    seen = (
        rng.randint(1, _MOST_CHANNELS_OF_A_GROUP + 1, _GROUPS) > rng.rand(_GROUPS, channels).argsort(axis=1).T
    )
    return (
        (weights / abs(weights).sum(axis=0) * seen[..., None])
        .reshape(_TAPS * channels, -1)
        .astype(np.float32)
    )
