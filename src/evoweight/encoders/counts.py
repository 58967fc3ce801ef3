"""Hard counts: each descriptor counts for its nearest word, in its cell of each level of the pyramid."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from evoweight.descriptors.descriptor import Described
from evoweight.encoders.words import WordEncoder


class Counts(WordEncoder):
    """The words come from k-means on a sample of the training descriptors: k-means++ seeding, 8 iterations on
    40 points a word, and then 12 on all points. Which descriptors are sampled depends only on the pixels and
    the seed. The nearest word is found exactly.
    """

    wording = "quantised by k-means to", "counted"
    kind: Literal["counts"] = "counts"

    def learn(self, samples: Iterable[Described], threads: int) -> np.ndarray:
        """The words' centres."""
        from evoweight.encoders.kmeans import centres_of

        vectors = self.pooled(found.vectors for found in samples)
        return centres_of(vectors, self.words, self.components, self.seed, threads)

    def coder(self, vocabulary: np.ndarray) -> Callable[[Described], sparse.csr_array]:
        from evoweight.encoders.assignment import Assigner

        assign, layout = Assigner(vocabulary), self.layout
        return lambda found: sparse.csr_array(layout.count(assign(found.vectors), found.positions)[None])

    def nearest(self, vocabulary: np.ndarray, found: Described) -> np.ndarray:
        from evoweight.encoders.assignment import Assigner

        return Assigner(vocabulary)(found.vectors)

    def contributions(self, vocabulary: np.ndarray, found: Described, worth: np.ndarray) -> np.ndarray:
        return worth[0][self.layout.cells_of(found.positions), self.nearest(vocabulary, found)].sum(axis=0)

    def stacked(self, rows: Sequence[sparse.csr_array]) -> sparse.csr_array:
        return sparse.vstack([sparse.csr_array((0, self.layout.terms), dtype=np.int32), *rows], format="csr")
