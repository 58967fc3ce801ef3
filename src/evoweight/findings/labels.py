"""Which labels to check, and which samples to label next."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evoweight.evaluation.bags import means_by
from evoweight.methods.aggregates import square_distances_among
from evoweight.methods.method import Method, Training
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS

TO_LABEL = 50
_ROWS_OF_THE_USUAL_MIX, _SAY_OF_THE_GROUP = 3, 0.7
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


def doubts(held: np.ndarray, training: Training) -> np.ndarray:
    """How far each row's held-out scores contradict its label: the probability of the others, or the error.

    A class is likelier if the rest of the row's group has it, which scores that leave the group out miss.
    """
    targets, outcome = training.by_unit.targets, training.outcome
    if not outcome.has_classes:
        return abs(held - targets.restored(targets.values))[:, 0]
    truth, groups, is_held = targets.values, targets.group_numbers, np.isfinite(held).all(axis=1)
    usual = _ROWS_OF_THE_USUAL_MIX * truth.mean(axis=0)
    mates = (means_by(groups, truth) * np.bincount(groups)[:, None])[groups] - truth
    odds = np.full(held.shape, np.nan)
    odds[is_held] = outcome.calibration(held, targets, training.columns)(held[is_held])
    odds *= (1 + mates / usual) ** _SAY_OF_THE_GROUP
    return (odds * (1 - truth)).sum(axis=1) / odds.sum(axis=1)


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
