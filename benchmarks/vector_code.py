"""Hand-written SIMD code, against plain Numba and BLAS. Each piece must make a whole run a tenth faster."""

from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import Folders, Row, samples_of, search_matrix, speed_up, timed
from evoweight import AutoClassifier, EvolvedWeighting
from evoweight.encoders import moments
from evoweight.papers import fold_fitness
from evoweight.support.compiled import inlined

_LEAST_GAIN = 1.1
_ROWS_A_PRODUCT = 128


def _compared(what: str, run: Callable[[], Any], module: Any, name: str, plain: Any) -> Row:
    ours = timed(run)[0]
    with patch.object(module, name, plain):
        return speed_up(what, ours, timed(run)[0], _LEAST_GAIN)


def residuals(folders: Folders) -> Iterator[Row]:
    samples = samples_of(folders, "blood_cells")
    train, test = ([sample for sample in samples if sample.side == side] for side in ("train", "test"))

    def run(step: int = 1) -> None:
        paths, labels = zip(*((sample.path, sample.label) for sample in train[::step]), strict=True)
        AutoClassifier(independent=True).fit(paths, labels).predict([sample.path for sample in test[::step]])

    with patch.object(moments, "_sum_up", _plain_sum_up):
        run(8)  # Imports and compiles.
    yield _compared(
        "AutoClassifier on blood_cells, against plain sums of residuals",
        run,
        moments,
        "_sum_up",
        _plain_sum_up,
    )


def pair_gram(folders: Folders) -> Iterator[Row]:
    counts, classes = search_matrix(folders, "caltech_165x3000")
    EvolvedWeighting("paper", settings={"generations": 0}, random_state=0).fit(counts, classes)  # Imports.
    yield _compared(
        "paper search, 165x3000, against Gram matrices by BLAS",
        lambda: EvolvedWeighting("paper", random_state=0).fit(counts, classes),
        fold_fitness,
        "HAS_PAIR_PRODUCTS",
        False,
    )


def _plain_sum_up(
    vectors: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    model: tuple,
    _: tuple,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    centre, projection, terms, reach = model
    terms = np.ascontiguousarray(np.hstack(terms)[:, : counts.shape[1]])
    kept = len(terms) // 2 - places.shape[1]
    projection = np.hstack(projection)[:, :kept] if len(centre) else np.empty((0, 0), np.float32)
    _plain_sums(vectors, places, cells, centre, np.ascontiguousarray(projection), terms, reach, counts, sums)


@inlined
def _plain_sums(
    vectors: np.ndarray,
    places: np.ndarray,
    cells: np.ndarray,
    centre: np.ndarray,
    projection: np.ndarray,
    terms: np.ndarray,
    reach: float,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    size, words = len(terms) // 2, terms.shape[1]
    near, odds = np.empty(words, np.int64), np.empty(words, np.float32)
    for start in range(0, len(vectors), _ROWS_A_PRODUCT):
        points = vectors[start : start + _ROWS_A_PRODUCT]
        if len(centre):
            centred = np.empty_like(points)
            for row in range(len(points)):
                for k in range(len(centre)):
                    centred[row, k] = points[row, k] - centre[k]
            points = centred @ projection
        powers = np.ones((len(points), len(terms)), np.float32)
        for row in range(len(points)):
            first, second = powers[row, 1 : 1 + size], powers[row, 1 + size :]
            for k in range(points.shape[1]):
                first[k] = points[row, k]
            for k in range(places.shape[1]):
                first[points.shape[1] + k] = places[start + row, k]
            for k in range(size):
                second[k] = first[k] * first[k]
        likelihoods = powers @ terms
        for row in range(len(points)):
            best, count, total = 0, 0, np.float32(0)
            peak = likelihoods[row, 0]
            for word in range(words):
                if likelihoods[row, word] > peak:
                    best, peak = word, likelihoods[row, word]
            for word in range(words):
                if word == best or likelihoods[row, word] > peak - reach:
                    near[count], odds[count] = word, np.exp(likelihoods[row, word] - peak)
                    count, total = count + 1, total + odds[count]
            for level in range(cells.shape[1]):
                cell = cells[start + row, level]
                counts[cell, best] += 1
                for at in range(count):
                    share, word = odds[at] / total, near[at]
                    for k in range(len(terms)):
                        sums[cell, word, k] += share * powers[row, k]
