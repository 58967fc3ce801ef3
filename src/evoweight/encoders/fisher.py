"""Fisher vectors (Perronnin et al. 2010): how a sample would shift each Gaussian's mean and spread."""

from typing import Literal

import numpy as np

from evoweight.encoders.residuals import ResidualEncoder, Vocabulary, descriptors_in


class Fisher(ResidualEncoder):
    """The mixture is that of `soft`. Tests compare the vectors with scikit-image's."""

    terminals, wording = ("SOFT", "RES1", "RES2"), ("encoded as Fisher vectors [@perronnin2010] of", "pooled")
    kind: Literal["fisher"] = "fisher"

    def values(self, vocabulary: Vocabulary, *moments: np.ndarray) -> list[np.ndarray]:
        counts, soft, first, second = moments
        means, variances = vocabulary["means"], vocabulary["variances"]
        scale = 1 / (descriptors_in(counts, self.layout) * np.sqrt(vocabulary["priors"])[:, None])
        shifts = first - soft * means
        spreads = (second - means * (first + shifts)) / variances - soft
        return [soft, shifts * (scale / np.sqrt(variances)), spreads * (scale / np.sqrt(2))]
