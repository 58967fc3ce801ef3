"""Soft counts: a descriptor is shared among the Gaussians of a mixture, by their probabilities."""

from typing import Literal

import numpy as np

from evoweight.encoders.residuals import ResidualEncoder, Vocabulary


class Soft(ResidualEncoder):
    """The mixture starts from k-means, and takes 15 steps of expectation maximisation. Its Gaussians are
    diagonal, with at least 1% of the variance of all descriptors. A word that is 10,000 times less likely
    than the best gets no share.

    Like `vlad` and `fisher`, it learns from a grid of patches that is three times as coarse, and stores three
    digits of each value.
    """

    terminals, wording = ("SOFT",), ("shared among a Gaussian mixture of", "counted")
    kind: Literal["soft"] = "soft"

    def values(self, vocabulary: Vocabulary, *moments: np.ndarray) -> list[np.ndarray]:
        return [moments[1]]
