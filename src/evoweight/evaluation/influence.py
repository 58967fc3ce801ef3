"""The words that a classifier leans on most, and the image patches behind them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from evoweight.classifiers.weighted_svm import WeightedSvm
from evoweight.descriptors.as_seen import as_seen
from evoweight.descriptors.extraction import extract
from evoweight.descriptors.settings import PixelSettings
from evoweight.vocabulary.assignment import Assigner
from evoweight.vocabulary.counts_file import CountedRows
from evoweight.weighting.counts import row_slices

_WORDS, _PATCHES = 12, 6


class Influence(NamedTuple):
    label: str
    word: int


def influential_words(svm: WeightedSvm, train: CountedRows) -> list[Influence]:
    """By how much more a word adds to a class's score on its own rows than on the others."""
    is_own = train.labels == svm.classes[:, None]
    contrast = is_own / is_own.sum(axis=1, keepdims=True) - ~is_own / (~is_own).sum(axis=1, keepdims=True)
    gaps = sum(
        contrast[:, rows] @ svm.weighting.transform(train.counts[rows])
        for rows in row_slices(train.counts.shape)
    )
    margins = (gaps * svm.model.weights[:-1].T).reshape(len(svm.classes), -1, train.layout.words).sum(axis=1)
    # A word that helps by its absence has no patch to show.
    margins[contrast @ _word_counts(train) <= 0] = 0
    best = np.argsort(-margins, axis=1, kind="stable")[:, : math.ceil(_WORDS / len(svm.classes))]
    found = [(at, word) for at, words in enumerate(best) for word in words if margins[at, word] > 0]
    return [
        Influence(str(svm.classes[at]), int(word))
        for at, word in sorted(found, key=lambda p: -margins[p])[:_WORDS]
    ]


def _word_counts(train: CountedRows) -> np.ndarray:
    words = sparse.vstack([sparse.eye_array(train.layout.words)] * train.layout.cells)
    return (train.counts @ words).toarray()


def patches_of(
    influence: Influence,
    train: CountedRows,
    images: Sequence[Any],
    centres: np.ndarray,
    settings: PixelSettings,
) -> list[np.ndarray]:
    """One from each of the class's images that hold the word most often."""
    held = train.counts[:, influence.word :: train.layout.words].sum(axis=1) * (
        train.labels == influence.label
    )
    patches = []
    for row in np.argsort(-held, kind="stable")[: min(_PATCHES, np.count_nonzero(held))]:
        found, pixels = extract(images[row], settings), as_seen(images[row], settings)
        distances = np.square(found.vectors - centres[influence.word]).sum(axis=1)
        nearest = np.argmin(np.where(Assigner(centres)(found.vectors) == influence.word, distances, np.inf))
        side = min(settings.patch_side(len(pixels)), *pixels.shape[:2])
        top, left = (
            int(np.clip(round(at * extent - side / 2), 0, extent - side))
            for at, extent in zip(found.positions[nearest][::-1], pixels.shape[:2], strict=True)
        )
        patches.append(pixels[top : top + side, left : left + side])
    return patches
