"""Bounded samples of descriptors, decided by content alone: not by names, labels or order."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xxhash

from evoweight.descriptors.descriptor import Described, Descriptor, Shared


def _generator(vectors: np.ndarray, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, xxhash.xxh3_64_intdigest(np.ascontiguousarray(vectors).ravel().data)])


def _drawn(vectors: np.ndarray, most: int) -> np.ndarray | slice:
    return (
        _generator(vectors, 0).choice(len(vectors), most, replace=False)
        if len(vectors) > most
        else slice(None)
    )


def sample_one(vectors: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of one sample's descriptors."""
    return vectors[_drawn(vectors, most)]


def sample_described(found: Described, most: int) -> Described:
    """The draw that `sample_one` makes, with its positions."""
    rows = _drawn(found.vectors, most)
    return Described(found.vectors[rows], found.positions[rows], found.whole)


def drawn_for_words(shared: Shared, descriptor: Descriptor, sample: Any, most: int) -> Described:
    """What is kept of a sample until the words are learned. Channels with one descriptor share it."""

    def draw() -> Described:
        found = sample_described(shared.described(descriptor, sample), most)
        return found._replace(vectors=found.vectors.astype(np.float16)) if descriptor.is_dense else found

    return shared.once((descriptor, most), draw)


def pool(samples: Iterable[np.ndarray], most: int, seed: int) -> np.ndarray:
    """A uniform draw of at most `most` descriptors from a stream, holding about twice that many at a time."""
    keys, vectors, held = [], [], 0
    for sample in filter(len, samples):
        keys.append(_generator(sample, seed).random(len(sample)))
        vectors.append(sample)
        held += len(sample)
        if held > 2 * most:
            kept_keys, kept_vectors = _smallest(keys, vectors, most)
            keys, vectors, held = [kept_keys], [kept_vectors], most
    return _smallest(keys, vectors, most)[1] if keys else np.empty((0, 0))


def _smallest(keys: list[np.ndarray], vectors: list[np.ndarray], most: int) -> tuple[np.ndarray, np.ndarray]:
    joined = np.concatenate(keys)
    kept = np.argsort(joined, kind="stable")[:most]
    return joined[kept], np.concatenate(vectors)[kept]
