"""A learned vocabulary with its pyramid, and counting with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.descriptors.extraction import extract
from evoweight.descriptors.local import LocalDescriptors
from evoweight.descriptors.settings import WordSettings
from evoweight.errors import InputError
from evoweight.parallel import one_blas_thread, thread_map
from evoweight.samples.excerpt import name_of
from evoweight.vocabulary.assignment import Assigner
from evoweight.vocabulary.kmeans import kmeans
from evoweight.vocabulary.layout import Layout
from evoweight.vocabulary.sampling import pool, sample_one


@dataclass(frozen=True)
class Codebook:
    centres: np.ndarray
    layout: Layout

    @classmethod
    def learn(cls, samples: Iterable[LocalDescriptors], settings: WordSettings, threads: int) -> "Codebook":
        drawn = (sample_one(found.vectors, settings.sample_per_image) for found in samples)
        vectors = pool(drawn, settings.vocabulary_sample, settings.seed)
        if len(vectors) < settings.words:
            raise InputError(
                f"{settings.words} words cannot be learned from the {len(vectors)} descriptors sampled "
                "from the training rows. Lower 'words', or raise 'sample_per_image' and "
                "'vocabulary_sample' if the samples hold more descriptors."
            )
        return cls(_centres(vectors, settings, threads), Layout.of(settings.layout))


def _centres(vectors: np.ndarray, settings: WordSettings, threads: int) -> np.ndarray:
    if not settings.components or settings.components >= min(vectors.shape):
        return kmeans(vectors, settings.words, settings.seed, threads)
    from sklearn.decomposition import PCA  # Slow to import.

    # Mapped back, the centres lie in the components' plane, so the nearest is the same as within it.
    with one_blas_thread():
        pca = PCA(settings.components, svd_solver="randomized", copy=False, random_state=settings.seed)
        reduced = pca.fit_transform(vectors.astype(np.float32))
        return pca.inverse_transform(kmeans(reduced, settings.words, settings.seed, threads))


def count_words(
    samples: Iterable[Any], settings: WordSettings, codebooks: Sequence[Codebook], threads: int
) -> list[sparse.csr_array]:
    """The counts under each codebook, in one pass that holds only a few samples' descriptors at a time."""
    assigners = [Assigner(codebook.centres) for codebook in codebooks]

    def count(sample: Any) -> list[sparse.csr_array]:
        found = sample if isinstance(sample, LocalDescriptors) else extract(sample, settings)
        try:
            return [
                sparse.csr_array(codebook.layout.count(assign(found.vectors), found.positions)[None])
                for codebook, assign in zip(codebooks, assigners, strict=True)
            ]
        except InputError as error:
            raise InputError(f"{name_of(sample)}: {error}") from None

    empty = [sparse.csr_array((0, codebook.layout.terms), dtype=np.int32) for codebook in codebooks]
    rows = [empty, *thread_map(count, samples, threads)]
    return [sparse.vstack(under_one, format="csr") for under_one in zip(*rows, strict=True)]
