"""Soft counts: a descriptor is shared among the Gaussians of a mixture, by their probabilities."""

from typing import Literal

import numpy as np

from evoweight.encoders.residuals import ResidualEncoder, Vocabulary


class Soft(ResidualEncoder):
    terminals, wording = ("SOFT",), ("shared among a Gaussian mixture of", "counted")
    kind: Literal["soft"] = "soft"

    def values(self, vocabulary: Vocabulary, *moments: np.ndarray) -> list[np.ndarray]:
        return [moments[1]]
