"""The words of a model that speak most for each class, and where they occur."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evoweight.descriptors.descriptor import Described
from evoweight.encoders.channel import Channel
from evoweight.methods.method import Classifier, LinearPart, Training
from evoweight.methods.worth import worth_of
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import dense, row_slices

_MOST_ROWS, _ROWS_A_BLOCK = 400, 64
_WORDS_IN_ALL, _MOST_OF_A_CLASS, _MOST_CLASSES, _EXAMPLES = 12, 3, 40, 4


class Side(NamedTuple):
    """What a word may speak for."""

    title: str
    is_own: np.ndarray
    """For each training row."""
    direction: np.ndarray
    """The weight of each of the model's scores."""


class Occurrence(NamedTuple):
    sample: Any
    described: Described
    places: np.ndarray
    """Those of the sample's descriptors that have the word. The one that speaks most comes first."""


class Word(NamedTuple):
    title: str
    channel: str
    number: int
    occurrences: list[Occurrence]


def telling_words(
    classifier: Classifier,
    channels: Mapping[str, tuple[Channel, Any]],
    training: Training,
    samples: Sequence[Any],
    sides: Sequence[Side],
) -> Iterator[Word]:
    """Those that add most to a side's score on its own rows, against what they add on the others."""
    rows, linear = training.targets.subset(_MOST_ROWS, np.random.default_rng(0)), classifier.linear_parts()[0]
    sides = [side for side in sides if side.is_own[rows].any() and not side.is_own[rows].all()][
        :_MOST_CLASSES
    ]
    parts = {name: [part for part in linear if part.channel in ("", name)] for name in channels}
    with one_blas_thread():
        added = {name: _by_word(of, training.channels[name], rows) for name, of in parts.items() if of}
        for title, is_own, direction in sides if added else ():
            contrast = is_own[rows] / is_own[rows].sum() - ~is_own[rows] / (~is_own[rows]).sum()
            # A word has something to show only as far as it is commoner on this side.
            margins = {
                name: np.maximum(contrast @ (of @ direction), 0)
                * (contrast @ counts)
                / (abs(contrast) @ counts + 1e-12)
                for name, (of, counts) in added.items()
            }
            best = sorted(((of.max(), name, int(of.argmax())) for name, of in margins.items()), reverse=True)
            if len(margins) == 1:
                ((name, of_words),) = margins.items()
                best = [(of_words[word], name, int(word)) for word in np.argsort(-of_words, kind="stable")]
            for margin, name, word in best[: np.clip(_WORDS_IN_ALL // len(sides), 1, _MOST_OF_A_CLASS)]:
                scores, counts = added[name][0][:, word] @ direction, added[name][1][:, word]
                own = rows[
                    [at for at in np.argsort(-scores, kind="stable") if is_own[rows[at]] and counts[at]]
                ]
                found = [
                    _occurrence(
                        samples[row],
                        *channels[name],
                        parts[name],
                        training.channels[name].values[[row]],
                        word,
                        direction,
                    )
                    for row in own[: _EXAMPLES * (margin > 0)]
                ]
                if found := [each for each in found if len(each.places)]:
                    yield Word(title, name, word, found)


def _by_word(parts: list[LinearPart], features: Any, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What each word adds to the scores, as (rows, words, scores), and its share of each row's counts."""
    layout, added, counts = features.layout, [], []
    for at in row_slices((len(rows), 1), _ROWS_A_BLOCK):
        values = features.values[rows[at]]
        counts.append(
            dense(values)[:, : layout.terms].reshape(-1, layout.cells, layout.words).sum(axis=1, dtype=float)
        )
        added.append(
            sum(
                part.weigher.transform(values).reshape(values.shape[0], -1, layout.words).transpose(2, 0, 1)
                @ part.weights.reshape(-1, layout.words, part.weights.shape[1]).swapaxes(0, 1)
                for part in parts
            )
        )
    shares = np.vstack(counts)
    return np.concatenate(added, axis=1).swapaxes(0, 1), shares / np.maximum(
        shares.sum(axis=1, keepdims=True), 1
    )


def _occurrence(
    sample: Any,
    channel: Channel,
    vocabulary: Any,
    parts: list[LinearPart],
    row: Any,
    word: int,
    direction: np.ndarray,
) -> Occurrence:
    described, encoder = channel.descriptor.extract(sample), dict(channel)["encoder"]
    places = np.flatnonzero(encoder.nearest(vocabulary, described) == word)
    added = encoder.contributions(
        vocabulary, described, sum(worth_of(part, row, direction) for part in parts)
    )[places]
    # Under hard counts all add the same, and then the most typical one is shown.
    vectors = described.vectors[places].astype(float)
    oddness = np.square(vectors - vectors.sum(axis=0) / max(1, len(places))).sum(axis=1)
    return Occurrence(sample, described, places[np.lexsort((oddness, -added.round(9)))])
