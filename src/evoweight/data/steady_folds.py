"""Folds that stay as they are when samples are added, as far as their shares of each class allow.

A sample's or group's name gives it a place in line. Each class's line is cut into equal stretches, so
newcomers move only those that stand at a cut. The folds follow from the data, and not from earlier runs.
"""

from collections.abc import Sequence

import numpy as np
import xxhash

from evoweight.data.folds import Fold, as_folds

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def in_line(names: Sequence[str], seed: int) -> np.ndarray:
    """The order of the names."""
    return np.argsort([xxhash.xxh3_64_hexdigest(ascii((seed, str(name))).encode()) for name in names])


def steady_folds(labels: np.ndarray, names: np.ndarray, k: int, seed: int) -> list[Fold]:
    """`names` are those of the rows' groups, or their own. A group stands in the line of its rarest class.

    There are none if a line is shorter than `k`, or if groups leave a fold far from its share of a class.
    """
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    units, numbers = np.unique(names, return_inverse=True)
    by_rarity, lines = np.argsort(-sizes[classes], kind="stable"), np.empty(len(units), int)
    lines[numbers[by_rarity]] = classes[by_rarity]
    order, of_units = in_line(units.tolist(), seed), np.empty(len(units), int)
    for line in np.unique(lines):
        if len(own := order[lines[order] == line]) < k:
            return []
        # Classes differ in which folds get their odd samples.
        of_units[own] = (np.arange(len(own)) + (line * _GOLDEN_RATIO + 0.01) % 1) * k // len(own)
    folds, held = of_units[numbers], np.zeros((k, len(sizes)))
    np.add.at(held, (folds, classes), 1)
    if not ((held >= sizes // (2 * k)) & (held <= 2 * sizes / k) & (held < sizes)).all():
        return []
    return as_folds(folds, k)
