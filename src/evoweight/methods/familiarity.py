"""Whether a new sample is like those that a model was trained on. See docs/trust.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.evaluation.conformal import upper_bound
from evoweight.methods.aggregates import block_means, centres_of, square_distances_among
from evoweight.methods.method import Channels, Classifier, Training
from evoweight.methods.solvers.linear_model import square_lengths
from evoweight.support.threads import one_blas_thread
from evoweight.weighting.counts import LARGE_BLOCK, dense, row_slices

SHARE_FLAGGED = 0.025
"""At most this share of new samples from the training samples' source is flagged, on average."""
LEAST_SAMPLES = 39
"""A new sample is the oddest of n + 1 once in n + 1 times, so fewer than these cannot set the bar."""

_MOST_ROWS, _MOST_VALUES = 1000, 1024
_FOLDS, _LEAST_GROUPS, _MOST_BLOCKS = 10, 5, 50
_NEAREST, _NEIGHBOURHOOD = 2, 5
# Of the low best score, and of the three signs of distance.
_WEIGHTS = np.array([1, 0.4, 0.4, 0.4])
# A score far above the usual must not make up for a sample that is far away.
_MOST_CREDIT = 2.5

Views = dict[str, np.ndarray]
"""A few short vectors for each sample, by the channel and what they sum up of it."""


@dataclass(frozen=True)
class Familiarity:
    known: Views = field(default_factory=dict)
    """Centres of the training rows' views. The models of 0.2.0 hold the rows' own."""
    room: dict[str, np.ndarray] = field(default_factory=dict)
    """For each view, the logarithm of each centre's distance to its nearest."""
    ranges: dict[str, np.ndarray] = field(default_factory=dict)
    """For each view, each value's usual least and greatest, and its spread."""
    usual: dict[str, np.ndarray] = field(default_factory=dict)
    """The mean and the deviation of the signs: in each `view`, and `joined`."""
    threshold: float = np.inf

    @property
    def has_bar(self) -> bool:
        """Without one, the training samples or their groups were too few, and nothing is flagged."""
        return bool(np.isfinite(self.threshold))

    @classmethod
    def learn(cls, classifier: Classifier, training: Training, held: np.ndarray) -> Self:
        """To set the bar, each row is judged as a new one is: by what was learned without its group."""
        is_scored, sureness = np.isfinite(held).all(axis=1), training.outcome.sureness(held)
        if training.units is not None:
            is_scored, sureness = np.ones(len(training.units), bool), np.zeros(len(training.units))
        scored = np.flatnonzero(is_scored)
        rows = np.sort(np.random.default_rng(0).permutation(scored)[:_MOST_ROWS])
        groups = np.unique(rows if training.groups is None else training.groups[rows], return_inverse=True)[1]
        if len(rows) < LEAST_SAMPLES or groups.max() + 1 < _LEAST_GROUPS:
            return cls()
        folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
        known, room, ranges, signs = {}, {}, {}, []
        for name, view in views_of(classifier, training.channels, rows):
            distances = square_distances_among(view)
            known[name], room[name], ranges[name] = _reference(view, groups, distances)
            signs.append(np.empty((len(rows), 3)))
            for out in (folds == fold for fold in np.unique(folds)):
                reference = _reference(view[~out], groups[~out], distances[np.ix_(~out, ~out)])
                signs[-1][out] = _signs(view[out], *reference)
        in_views = _stacked(signs, len(rows))
        learned = cls(known, room, ranges, {"view": _usual(in_views)})
        joined = learned._joined(in_views, sureness[rows])
        learned = replace(learned, usual=learned.usual | {"joined": _usual(joined)})
        return replace(learned, threshold=upper_bound(learned._summed(joined), groups, SHARE_FLAGGED))

    def is_unfamiliar(self, classifier: Classifier, channels: Channels, sureness: np.ndarray) -> np.ndarray:
        flags = np.zeros(len(sureness), bool)
        for at in row_slices((len(sureness), _MOST_ROWS), LARGE_BLOCK) if self.has_bar else ():
            rows = np.arange(len(sureness))[at]
            views = dict(views_of(classifier, channels, rows))
            signs = [_signs(views[n], self.known[n], self.room[n], self.ranges[n]) for n in self.known]
            joined = self._joined(_stacked(signs, len(rows)), sureness[rows])
            flags[at] = self._summed(joined) > self.threshold + 1e-6
        return flags

    def _joined(self, in_views: np.ndarray, sureness: np.ndarray) -> np.ndarray:
        """Distances count on average, and odd values in any one view."""
        signs = _standardised(in_views, self.usual["view"])
        return np.column_stack([-sureness, signs[..., :2].mean(axis=1), signs[..., 2].max(axis=1)])

    def _summed(self, joined: np.ndarray) -> np.ndarray:
        return np.maximum(_standardised(joined, self.usual["joined"]), -_MOST_CREDIT) @ _WEIGHTS


def _usual(signs: np.ndarray) -> np.ndarray:
    return np.array([signs.mean(axis=0), np.maximum(signs.std(axis=0), 1e-2)])


def _standardised(signs: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return (signs - usual[0]) / usual[1]


def _reference(view: np.ndarray, groups: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, ...]:
    """What is kept of one view of some rows: `known`, `room` and `ranges`."""
    centres = centres_of(view, groups, distances).astype(np.float16)
    room, _ = _neighbours(centres, centres, np.eye(len(centres), dtype=bool))
    spread, (low, *_, high) = view.std(axis=0), block_means(view, _MOST_BLOCKS)
    return centres, room, np.vstack([low, high, spread + (0.1 * spread.mean() or 1)])


def _signs(view: np.ndarray, known: np.ndarray, room: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """A sample's distance to the nearest centres, that less their own, and how odd its values are."""
    (distance, neighbours), (low, high, spread) = _neighbours(view, known), ranges
    outside = np.maximum(np.maximum(low - view, view - high), 0) / spread
    crowding = room[neighbours].mean(axis=1)
    return np.column_stack([distance, distance - crowding, np.log(0.3 + outside.sum(axis=1))])


def _stacked(signs: list[np.ndarray], count: int) -> np.ndarray:
    """As (samples, views, signs)."""
    return np.stack(signs, axis=1) if signs else np.zeros((count, 1, 3))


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
        views = zip(
            *(_summaries(classifier.coding_of(name), features, block) for block in blocks), strict=True
        )
        for number, parts in enumerate(views):
            yield f"{at}-{number}", np.vstack(parts).clip(-6e4, 6e4).astype(np.float16).astype(np.float32)


def _summaries(coding: Any, features: Features, rows: np.ndarray) -> list[np.ndarray]:
    values = features.values[rows]
    if layout := features.layout:
        return _of_words(values, layout)
    if coding:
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
