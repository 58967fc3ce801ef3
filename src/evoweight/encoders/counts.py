"""Hard counts: each descriptor counts for its nearest word, in its cell of each level of the pyramid."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from scipy import sparse

from evoweight.data.layout import Grids, Layout
from evoweight.descriptors.descriptor import Described
from evoweight.encoders.encoder import Encoder
from evoweight.encoders.sampling import pool, sample_one
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError, listed


class Counts(Encoder):
    kind: Literal["counts"] = "counts"
    words: Annotated[int, Field(ge=2)]
    grids: Grids
    components: PositiveInt | None = None
    sample_per_image: PositiveInt = 256
    vocabulary_sample: PositiveInt = 100_000
    seed: NonNegativeInt = 0

    @property
    def layout(self) -> Layout:
        return Layout.of({"words": self.words, "grids": self.grids})

    @property
    def draw(self) -> int:
        return self.sample_per_image

    @property
    def sentence(self) -> str:
        cells = listed(f"{rows} x {columns}" for rows, columns in self.layout.grids)
        pyramid = f" and counted in {cells} cells" if self.layout.cells > 1 else ""
        return f", quantised by k-means to {self.words} words{pyramid} ({self.layout.terms} terms)"

    def learn(self, samples: Iterable[Described], threads: int) -> np.ndarray:
        """The words' centres."""
        from evoweight.encoders.kmeans import centres_of

        drawn = (sample_one(found.vectors, self.sample_per_image) for found in samples)
        vectors = pool(drawn, self.vocabulary_sample, self.seed)
        if len(vectors) < self.words:
            raise InputError(
                f"{self.words} words cannot be learned from the {len(vectors)} descriptors sampled "
                "from the training rows. Lower 'words', or raise 'sample_per_image' and "
                "'vocabulary_sample' if the samples hold more descriptors."
            )
        return centres_of(vectors, self.words, self.components, self.seed, threads)

    def coder(self, vocabulary: np.ndarray) -> Callable[[Described], sparse.csr_array]:
        from evoweight.encoders.assignment import Assigner

        assign, layout = Assigner(vocabulary), self.layout
        return lambda found: sparse.csr_array(layout.count(assign(found.vectors), found.positions)[None])

    def stacked(self, rows: Sequence[sparse.csr_array]) -> sparse.csr_array:
        return sparse.vstack([sparse.csr_array((0, self.layout.terms), dtype=np.int32), *rows], format="csr")

    def cost(self, rows: int, costly: bool) -> Cost:
        vectors = min(self.vocabulary_sample, rows * self.sample_per_image)
        return Cost(vectors * self.words * 7e-8, vectors * (2e-2 if costly else 3e-3), disk_mb=0.5)
