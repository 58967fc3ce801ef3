"""A learned vocabulary with its pyramid, and counting with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from evoweight.descriptors.extraction import extract
from evoweight.descriptors.settings import WordSettings
from evoweight.errors import InputError
from evoweight.parallel import thread_map
from evoweight.samples.images import Image
from evoweight.vocabulary.assignment import Assigner
from evoweight.vocabulary.kmeans import kmeans
from evoweight.vocabulary.layout import Layout
from evoweight.vocabulary.sampling import pool


@dataclass(frozen=True)
class Codebook:
    centres: np.ndarray
    layout: Layout

    @classmethod
    def learn(cls, samples: Iterable[np.ndarray], settings: WordSettings, threads: int) -> "Codebook":
        vectors = pool(samples, settings.vocabulary_sample, settings.seed)
        if len(vectors) < settings.words:
            raise InputError(
                f"{settings.words} words cannot be learned from the {len(vectors)} descriptors sampled "
                "from the training rows. Lower 'words', or raise 'sample_per_image' and "
                "'vocabulary_sample' if the images hold more descriptors."
            )
        centres = kmeans(vectors, settings.words, settings.seed, threads)
        return cls(centres, Layout.of({"words": settings.words, "grids": settings.grids}))


def count_words(
    images: Iterable[Image], settings: WordSettings, codebooks: Sequence[Codebook], threads: int
) -> list[sparse.csr_array]:
    """The counts under each codebook, in one pass that holds only a few images' descriptors at a time."""
    assigners = [Assigner(codebook.centres) for codebook in codebooks]

    def count(image: Image) -> list[sparse.csr_array]:
        vectors, positions = extract(image, settings)
        return [
            sparse.csr_array(codebook.layout.count(assign(vectors), positions)[None])
            for codebook, assign in zip(codebooks, assigners, strict=True)
        ]

    empty = [sparse.csr_array((0, codebook.layout.terms), dtype=np.int32) for codebook in codebooks]
    rows = [empty, *thread_map(count, images, threads)]
    return [sparse.vstack(under_one, format="csr") for under_one in zip(*rows, strict=True)]
