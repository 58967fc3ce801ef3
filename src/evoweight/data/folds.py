"""Stratified folds that keep groups whole, for the outer split and for validation inside training rows."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from evoweight.support.errors import InputError, some

Fold = tuple[np.ndarray, np.ndarray]
"""Training rows and held-out rows."""

_LEAST_IN_SUBSET = 10
_MOST_GROUPS_DEALT, _BUNDLES_A_FOLD = 1000, 8


def stratified_folds(
    labels: np.ndarray, groups: np.ndarray | None, k: int, seed: int, key: str
) -> list[Fold]:
    """Every class is in every fold's training rows. `key` is the setting that errors point to."""
    _check_feasible(labels, groups, k, key)
    folds = _split(labels, groups, k, seed)
    if groups is not None and k == len(np.unique(groups)) and not all(len(held) for _, held in folds):
        folds = _one_group_each(groups)
    for train, held in folds:
        lost = np.setdiff1d(labels[held], labels[train]).astype(str).tolist()
        if lost or not len(held):
            what = f"all of class {some(lost)} in one fold" if lost else "one fold empty"
            raise InputError(f"{k} folds by group leave {what}. Change '{key}', or add groups.")
    return folds


def inner_folds(labels: np.ndarray, groups: np.ndarray | None, most: int, seed: int) -> list[Fold]:
    """As many folds as the training rows allow, up to `most`. Every class trains in every fold."""
    for k in range(most, 1, -1):
        with suppress(InputError):
            return stratified_folds(labels, groups, k, seed, "")
    _check_feasible(labels, groups, 2, "")
    assert groups is not None
    # Groups that share classes in an awkward way can always be left out one at a time.
    return _one_group_each(groups)


def can_validate(labels: np.ndarray) -> bool:
    """A class's only row cannot be recognised once it is left out."""
    return bool(np.median(np.unique(labels, return_counts=True)[1]) > 1)


def sole_groups(labels: np.ndarray, groups: np.ndarray) -> list[Any]:
    """The groups that hold all training rows of some class, which leaving them out would lose."""
    of_classes = (np.unique(groups[labels == label]) for label in np.unique(labels))
    return sorted({found[0] for found in of_classes if len(found) == 1})


def validation_groups(labels: np.ndarray, groups: np.ndarray | None) -> np.ndarray | None:
    """The groups that validation keeps whole. Each sample of a sole group stands for itself."""
    if groups is None or not (sole := sole_groups(labels, groups)):
        return groups
    numbers, is_alone = np.unique(groups, return_inverse=True)[1], np.isin(groups, sole)
    return None if is_alone.all() else np.where(is_alone, len(groups) + np.arange(len(groups)), numbers)


def as_folds(numbers: np.ndarray, k: int) -> list[Fold]:
    """From the number of the fold that holds each row out."""
    return [(np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold)) for fold in range(k)]


def _one_group_each(groups: np.ndarray) -> list[Fold]:
    names, numbers = np.unique(groups, return_inverse=True)
    return as_folds(numbers, len(names))


def _split(labels: np.ndarray, groups: np.ndarray | None, k: int, seed: int) -> list[Fold]:
    """The folds of scikit-learn's splitters. Importing those would take half of a small job's time."""
    if groups is None:
        return as_folds(_dealt(labels, k, seed), k)
    return as_folds(_dealt_whole(labels, _bundled(labels, groups, k, seed), k, seed), k)


def _dealt_whole(labels: np.ndarray, groups: np.ndarray, k: int, seed: int) -> np.ndarray:
    """The most lopsided groups go first, each to the fold that then leaves the classes spread most evenly."""
    (_, classes, sizes), numbers = np.unique(labels, False, True, True), np.unique(groups, False, True)[1]
    make_up, held = np.zeros((numbers.max() + 1, len(sizes))), np.zeros((k, len(sizes)))
    np.add.at(make_up, (numbers, classes), 1)
    shuffled, folds = np.random.RandomState(seed).permutation(len(make_up)), np.empty(len(make_up), int)
    for group in shuffled[np.argsort(-make_up[shuffled].std(axis=1), kind="stable")]:
        spreads = ((held + np.eye(k)[..., None] * make_up[group]) / sizes).std(axis=1).mean(axis=1)
        best = 0
        for fold in range(1, k):
            is_as_even = math.isclose(spreads[fold], spreads[best], rel_tol=1e-5, abs_tol=1e-8)
            if spreads[fold] < spreads[best] or (is_as_even and held[fold].sum() < held[best].sum()):
                best = fold
        folds[group] = best
        held[best] += make_up[group]
    return folds[numbers]


def _dealt(labels: np.ndarray, k: int, seed: int) -> np.ndarray:
    _, firsts, numbers = np.unique(labels, return_index=True, return_inverse=True)
    rng, folds, start = np.random.RandomState(seed), np.empty(len(labels), int), 0
    for number in np.argsort(firsts):
        rows = np.flatnonzero(numbers == number)
        folds[rows], start = rng.permutation(np.sort((start + np.arange(len(rows))) % k)), start + len(rows)
    return folds


def _bundled(labels: np.ndarray, groups: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Thousands of groups are slow to deal out, so those of a class go into even bundles."""
    if len((unique := np.unique(groups, True, True, True))[0]) <= _MOST_GROUPS_DEALT:
        return groups
    _, firsts, numbers, sizes = unique
    classes, bundles = np.unique(labels[firsts], return_inverse=True)[1], _BUNDLES_A_FOLD * k
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), sizes, classes))
    return (classes * bundles + np.argsort(order) % bundles)[numbers]


def _check_feasible(labels: np.ndarray, groups: np.ndarray | None, k: int, key: str) -> None:
    classes, sizes = np.unique(labels, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"there is only one class, '{classes[0]}'; classification needs at least two")
    unit = "sample" if groups is None else "group"
    units = sizes if groups is None else [len(np.unique(groups[labels == label])) for label in classes]
    lonely = [f"'{label}'" for label, count in zip(classes, units, strict=True) if count < 2]
    if lonely:
        raise InputError(
            f"too few {unit}s for {k} folds: class {some(lonely)} has only one, and no number of folds works "
            f"with fewer than two. Add {unit}s, or leave the class out."
        )
    if groups is not None and (count := len(np.unique(groups))) < k:
        raise InputError(f"too few groups for {k} folds: there are {count}. Set '{key}' to {count} or less.")
    if sizes.max() < k:
        raise InputError(
            f"too few samples for {k} folds: the largest class has {sizes.max()}. "
            f"Set '{key}' to {sizes.max()} or less."
        )


def halves(classes: np.ndarray, groups: np.ndarray | None, seed: int) -> list[Fold]:
    """Two folds that, unlike `stratified_folds`, may leave a class out of one half."""
    return _split(classes, groups, 2, seed)


def lenient_folds(classes: np.ndarray, groups: np.ndarray | None, k: int, seed: int) -> list[Fold]:
    """As many folds as the rows allow, up to `k`, or none.

    A class may be missing from a fold's training rows.
    """
    k = min(k, np.bincount(classes).max(), len(classes if groups is None else np.unique(groups)))
    folds = _split(classes, groups, k, seed) if k > 1 else []
    return [(train, held) for train, held in folds if len(train) and len(held)]


def stratified_subset(classes: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rows in the classes' proportions, with enough of each small class to validate on."""
    chosen = []
    for label in np.unique(classes):
        rows = rng.permutation(np.flatnonzero(classes == label))
        chosen.append(rows[: max(_LEAST_IN_SUBSET, len(rows) * size // len(classes))])
    return np.sort(np.concatenate(chosen))
