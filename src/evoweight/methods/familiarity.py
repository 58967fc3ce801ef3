"""Whether a new sample is like those that a model was trained on. See docs/trust.md."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.methods.method import Channels, Classifier, Training
from evoweight.methods.solvers.linear_model import square_lengths
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import LARGE_BLOCK, dense, row_slices

SHARE_FLAGGED = 0.025
"""This share of the training rows is flagged, each judged as if it were new."""

_MOST_KNOWN, _MOST_VALUES = 1000, 1024
_NEAREST, _NEIGHBOURHOOD = 2, 5
# Of the low best score, and of the three signs of distance.
_WEIGHTS = np.array([1, 0.4, 0.4, 0.4])
# A score far above the usual must not make up for a sample that is far away.
_MOST_CREDIT = 2.5

Views = dict[str, np.ndarray]
"""A few short vectors for each sample, by the channel and what they sum up of it."""


@dataclass(frozen=True)
class Familiarity:
    known: Views
    """The views of some training rows."""
    room: dict[str, np.ndarray]
    """For each view, the logarithm of each known row's distance to its nearest."""
    ranges: dict[str, np.ndarray]
    """For each view, each value's usual least and greatest, and its spread."""
    usual: dict[str, np.ndarray]
    """The mean and the deviation of the signs: in each `view`, and `joined`."""
    threshold: float = 0

    @classmethod
    def learn(cls, classifier: Classifier, training: Training, held: np.ndarray) -> Self:
        scored = np.flatnonzero(np.isfinite(held).all(axis=1))
        rows = np.sort(np.random.default_rng(0).permutation(scored)[:_MOST_KNOWN])
        known = {name: own.astype(np.float16) for name, own in views_of(classifier, training.channels, rows)}
        groups = rows if training.groups is None else training.groups[rows]
        is_own = groups[:, None] == groups if len(set(groups)) > 1 else np.eye(len(rows), dtype=bool)
        near = {name: _neighbours(own, own, is_own) for name, own in known.items()}
        room = {name: distance for name, (distance, _) in near.items()}
        found = cls(known, room, {name: _range_of(own) for name, own in known.items()}, {})
        in_views = found._in_views(known, near, len(rows))
        found = replace(found, usual={"view": _usual(in_views)})
        joined = found._joined(in_views, held[rows])
        found = replace(found, usual=found.usual | {"joined": _usual(joined)})
        # With few rows, the most extreme of them all sets the bar.
        return replace(
            found, threshold=np.quantile(found._summed(joined), 1 - SHARE_FLAGGED, method="higher")
        )

    def is_unfamiliar(self, classifier: Classifier, channels: Channels, scores: np.ndarray) -> np.ndarray:
        flags = [np.zeros(0, bool)]
        for at in row_slices((len(scores), _MOST_KNOWN), LARGE_BLOCK):
            rows = np.arange(len(scores))[at]
            views = dict(views_of(classifier, channels, rows))
            near = {name: _neighbours(views[name], known) for name, known in self.known.items()}
            joined = self._joined(self._in_views(views, near, len(rows)), scores[rows])
            flags.append(self._summed(joined) > self.threshold + 1e-6)
        return np.concatenate(flags)

    def _in_views(self, views: Views, near: Mapping[str, Any], count: int) -> np.ndarray:
        """Three signs for each sample and view.

        They are its distance to the nearest rows, that less their own distances, and how odd its values are.
        """
        signs = np.zeros((count, max(1, len(near)), 3))
        for at, (name, (distance, neighbours)) in enumerate(near.items()):
            low, high, spread = self.ranges[name]
            outside = np.maximum(np.maximum(low - views[name], views[name] - high), 0) / spread
            crowding = self.room[name][neighbours].mean(axis=1)
            signs[:, at] = np.column_stack([distance, distance - crowding, np.log(0.3 + outside.sum(axis=1))])
        return signs

    def _joined(self, in_views: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Distances count on average, and odd values in any one view."""
        signs = _standardised(in_views, self.usual["view"])
        return np.column_stack([-scores.max(axis=1), signs[..., :2].mean(axis=1), signs[..., 2].max(axis=1)])

    def _summed(self, joined: np.ndarray) -> np.ndarray:
        return np.maximum(_standardised(joined, self.usual["joined"]), -_MOST_CREDIT) @ _WEIGHTS


def _usual(signs: np.ndarray) -> np.ndarray:
    return np.array([signs.mean(axis=0), np.maximum(signs.std(axis=0), 1e-2)])


def _standardised(signs: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return (signs - usual[0]) / usual[1]


def _range_of(known: np.ndarray) -> np.ndarray:
    spread = (values := known.astype(np.float32)).std(axis=0)
    return np.vstack([np.quantile(values, [0.01, 0.99], axis=0), spread + (0.1 * spread.mean() or 1)])


def _neighbours(rows: np.ndarray, known: np.ndarray, barred: Any = False) -> tuple[np.ndarray, np.ndarray]:
    """The logarithm of each row's distance to its nearest known rows, and a few more of those."""
    rows, known = rows.astype(float), known.astype(float)
    with one_blas_thread():
        squares = square_lengths(rows)[:, None] + square_lengths(known) - 2 * rows @ known.T
    # The floor keeps copies from looking infinitely near.
    floor, count = 1e-3 * known.var(axis=0).sum() + 1e-12, min(_NEIGHBOURHOOD, len(known) - 1) or 1
    squares = np.where(barred, squares.max(), squares).clip(floor)
    nearest = np.argpartition(squares, range(count), axis=1)[:, :count]
    return np.log(np.sqrt(np.take_along_axis(squares, nearest[:, :_NEAREST], 1)).mean(axis=1)), nearest


def views_of(
    classifier: Classifier, channels: Channels, rows: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Channels go by their place, as a model may have other names for them. Whole series have no view."""
    for at, name in enumerate(dict.fromkeys(classifier.reads or channels)):
        if isinstance((features := channels[name]).values, list):
            continue
        blocks = (rows[some] for some in row_slices((len(rows), features.values.shape[1]), LARGE_BLOCK))
        views = zip(*(_summaries(classifier, features, block) for block in blocks), strict=True)
        for number, parts in enumerate(views):
            yield f"{at}-{number}", np.vstack(parts).clip(-6e4, 6e4).astype(np.float16).astype(np.float32)


def _summaries(classifier: Classifier, features: Features, rows: np.ndarray) -> list[np.ndarray]:
    values = features.values[rows]
    if layout := features.layout:
        return _of_words(values, layout)
    if coding := getattr(classifier, "coding", None):
        return [_folded(coding(values))]
    return [_folded(np.copysign(np.sqrt(abs(values)), values))]


def _of_words(values: Any, layout: Layout) -> list[np.ndarray]:
    """How common each word is, and the residuals' sum over all words."""
    planes = dense(values, np.float32).reshape(values.shape[0], -1, layout.cells, layout.words)
    first = 2 if "SOFT" in dict(layout.components) else 1
    counts = _folded(planes[:, first - 1].sum(axis=1))
    shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9))
    residuals = planes[:, first:].reshape(len(planes), -1, layout.terms).sum(axis=2)
    return [shares, residuals] if residuals.size else [shares]


def _folded(values: np.ndarray) -> np.ndarray:
    """Past `_MOST_VALUES`, several columns share a place."""
    if values.shape[1] <= _MOST_VALUES:
        return values
    padded = np.pad(values, ((0, 0), (0, -values.shape[1] % _MOST_VALUES)))
    return padded.reshape(len(values), -1, _MOST_VALUES).sum(axis=1)
