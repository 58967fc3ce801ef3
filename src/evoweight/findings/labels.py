"""Which labels to check, and which samples to label next."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evoweight.evaluation.outcome import Outcome
from evoweight.methods.aggregates import square_distances_among
from evoweight.methods.method import Method, Training
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS

TO_LABEL = 50
_CANDIDATES_EACH, _MOST_CANDIDATES = 3, 1000


def completed(held: np.ndarray, method: Method, training: Training) -> np.ndarray:
    """Of many rows, only some were held out. A model of those then scores the others."""
    if (
        not (is_unscored := np.isnan(held).any(axis=1)).any()
        or training.units is not None
        or len(held) <= MOST_CHOOSING_ROWS
    ):
        return held
    some, groups = np.flatnonzero(~is_unscored), training.groups
    channels = {name: replace(each, values=each.values[some]) for name, each in training.channels.items()}
    subset = replace(
        training,
        channels=channels,
        labels=training.labels[some],
        groups=groups if groups is None else groups[some],
    )
    if not np.array_equal(subset.columns, training.columns):
        return held
    return np.where(is_unscored[:, None], method.fit(subset).scores(training.channels), held)


def doubts(held: np.ndarray, labels: np.ndarray, columns: np.ndarray, outcome: Outcome) -> np.ndarray:
    """How far each row's held-out scores contradict its label: another class's lead, or the error."""
    if not outcome.has_classes:
        return abs(held[:, 0] - labels.astype(float))
    is_own = labels[:, None] == columns
    return np.where(is_own, -np.inf, held).max(axis=1) - held[is_own]


def most_instructive(
    scores: np.ndarray, coordinates_of: Callable[[np.ndarray], np.ndarray], count: int = TO_LABEL
) -> np.ndarray:
    """Of the rows whose two best classes lie closest, those that stand best for the rest. The best is first.

    A number has no such doubt, so any rows may be taken.
    """
    if scores.shape[1] > 1:
        second, first = np.sort(scores, axis=1)[:, -2:].T
        candidates = np.argsort(first - second, kind="stable")[: _CANDIDATES_EACH * count]
    else:
        candidates = np.random.default_rng(0).permutation(len(scores))[:_MOST_CANDIDATES]
    distances, chosen = square_distances_among(coordinates_of(candidates)), list[int]()
    nearest = np.full(len(candidates), np.median(distances))
    for _ in range(min(count, len(candidates))):
        gains = np.maximum(nearest - distances, 0).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return candidates[chosen]
