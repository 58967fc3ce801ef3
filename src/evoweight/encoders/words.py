"""What the encoders with a vocabulary share."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from evoweight.data.layout import Grids, Layout
from evoweight.descriptors.descriptor import Described
from evoweight.encoders.encoder import Encoder
from evoweight.encoders.sampling import pool, sample_one
from evoweight.support.cost import Cost
from evoweight.support.errors import InputError, listed


class WordEncoder(Encoder):
    wording: ClassVar[tuple[str, str]]
    """How the methods paragraph says that words are made, and gathered in a cell."""

    words: Annotated[int, Field(ge=2)]
    """The size of the vocabulary."""
    grids: Grids
    """The levels of the pyramid. 2 means 2 x 2 cells, and `[1, 4]` one row of four. In a sequence, a lone
    number cuts time alone.
    """
    components: PositiveInt | None = None
    """Descriptors are first reduced to this many principal components."""
    sample_per_image: PositiveInt = 256
    """How many descriptors of each sample are kept for learning the words. All are counted."""
    vocabulary_sample: PositiveInt = 100_000
    """The most descriptors that the words are learned from."""
    seed: NonNegativeInt = 0
    """The seed of the vocabulary."""

    @property
    def layout(self) -> Layout:
        return Layout.of({"words": self.words, "grids": self.grids})

    @property
    def draw(self) -> int:
        return self.sample_per_image

    @property
    def sentence(self) -> str:
        (made, gathered), layout = self.wording, self.layout
        cells = listed(f"{rows} x {columns}" for rows, columns in layout.grids)
        pyramid = f" and {gathered} in {cells} cells [@lazebnik2006]" if layout.cells > 1 else ""
        return f", {made} {self.words} words{pyramid}, which gave {layout.terms} terms"

    def pooled(self, samples: Iterable[np.ndarray]) -> np.ndarray:
        """The descriptors that the vocabulary is learned from."""
        vectors = pool((sample_one(own, self.draw) for own in samples), self.vocabulary_sample, self.seed)
        if len(vectors) < self.words:
            raise InputError(
                f"{self.words} words cannot be learned from the {len(vectors)} descriptors sampled "
                "from the training rows. Lower 'words', or raise 'sample_per_image' and "
                "'vocabulary_sample' if the samples hold more descriptors."
            )
        return vectors

    def nearest(self, vocabulary: Any, found: Described) -> np.ndarray:
        """Each descriptor's word."""
        raise NotImplementedError

    def contributions(self, vocabulary: Any, found: Described, worth: np.ndarray) -> np.ndarray:
        """What each descriptor adds to the sum of its sample's row times `worth`: (planes, cells, words)."""
        raise NotImplementedError

    def cost(self, rows: int, costly: bool) -> Cost:
        vectors = min(self.vocabulary_sample, rows * self.sample_per_image)
        return Cost(vectors * self.words * 7e-8, vectors * (2e-2 if costly else 3e-3), disk_mb=0.5)
