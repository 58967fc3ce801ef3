"""Stratified folds that keep groups whole, for the outer split and for validation inside training rows."""

import warnings

import numpy as np

from evoweight.support.errors import InputError, some

Fold = tuple[np.ndarray, np.ndarray]
"""Training rows and held-out rows."""

_LEAST_IN_SUBSET = 10


def stratified_folds(
    labels: np.ndarray, groups: np.ndarray | None, k: int, seed: int, key: str
) -> list[Fold]:
    """Every class is in every fold's training rows. `key` is the setting that errors point to."""
    _check_feasible(labels, groups, k, key)
    folds = _split(labels, groups, k, seed)
    for train, held in folds:
        lost = np.setdiff1d(labels[held], labels[train]).astype(str).tolist()
        if lost or not len(held):
            what = f"all of class {some(lost)} in one fold" if lost else "one fold empty"
            raise InputError(f"{k} folds by group leave {what}. Change '{key}', or add groups.")
    return folds


def check_folds(labels: np.ndarray, groups: np.ndarray | None, k: int, seed: int, key: str) -> None:
    """Raise what `stratified_folds` would. Without groups, the sizes of the classes settle that."""
    if groups is None:
        _check_feasible(labels, groups, k, key)
    else:
        stratified_folds(labels, groups, k, seed, key)


def _split(labels: np.ndarray, groups: np.ndarray | None, k: int, seed: int) -> list[Fold]:
    # Slow to import, and a plan that remembers its split never comes here.
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = (StratifiedKFold if groups is None else StratifiedGroupKFold)(
        k, shuffle=True, random_state=seed
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return [
            (train.astype(np.int64), held.astype(np.int64))
            for train, held in splitter.split(labels, labels, groups)
        ]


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
    """As many as the rows allow, up to `k`, or none. A class may be missing from a fold's training rows."""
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
