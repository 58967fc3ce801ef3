"""VLAD (Jegou et al. 2010): how far a word's descriptors lie from its centre."""

from typing import Literal

import numpy as np

from evoweight.encoders.residuals import ResidualEncoder, Vocabulary, descriptors_in


class Vlad(ResidualEncoder):
    """The words are those of k-means."""

    terminals, wording = ("RES1",), ("encoded as VLAD [@jegou2010] with", "pooled")
    kind: Literal["vlad"] = "vlad"

    def values(self, vocabulary: Vocabulary, *moments: np.ndarray) -> list[np.ndarray]:
        counts, _, first, _ = moments
        return [(first - counts * vocabulary["means"]) / descriptors_in(counts, self.layout)]
