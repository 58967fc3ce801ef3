"""The outer split: given in the data, by a column's values, n a class, a fraction, or k folds."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
import xxhash
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from evoweight.data.dataset import Sample
from evoweight.data.folds import Fold, stratified_folds
from evoweight.data.steady_folds import in_line, steady_folds
from evoweight.data.units import numbered_units
from evoweight.support.errors import InputError, some
from evoweight.support.formats import SPLITS
from evoweight.support.settings import Settings

DEFAULT_FOLDS, _MOST_GIVEN_FOLDS = 5, 100
_LEAST_IN_A_CURVE = 2
ALL_ROWS = "all"
"""Under k-fold, the further fold that trains on every row and tests on none."""


class Rows(NamedTuple):
    """One side of a fold."""

    samples: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None


@dataclass(frozen=True)
class Splits:
    samples: list[str]
    labels: list[str]
    groups: list[str]
    """Empty texts where the data set has no groups."""
    folds: dict[str, dict[str, list[int]]]
    """For each fold, its `train` and `test` rows."""
    units: list[str] = field(default_factory=list)
    """Under `unit: group`, the group that each sample's label belongs to."""
    covariates: dict[str, list[float | str | None]] = field(default_factory=dict)
    """By header, each sample's value."""

    @property
    def scored_folds(self) -> list[str]:
        return [fold for fold in self.folds if fold != ALL_ROWS]

    @property
    def model_fold(self) -> str:
        return ALL_ROWS if ALL_ROWS in self.folds else self.scored_folds[0]

    @property
    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(repr(self).encode())

    def rows(self, fold: str, side: str) -> Rows:
        columns = (self.samples, self.labels, self.groups)
        samples, labels, groups = (np.array(column)[self.folds[fold][side]] for column in columns)
        return Rows(samples, labels, groups if self.groups[0] else None)

    def units_of(self, fold: str, side: str) -> np.ndarray | None:
        """Each sample's unit as a number, which is its place among the rows of `by_unit`."""
        return numbered_units(np.array(self.units)[self.folds[fold][side]])[0] if self.units else None

    def by_unit(self) -> "Splits":
        """A row for each answer: the samples, or else the units, in the order in which they come."""
        if not self.units:
            return self
        numbers, firsts = numbered_units(self.units)
        folds = {
            fold: {side: list(dict.fromkeys(numbers[rows].tolist())) for side, rows in sides.items()}
            for fold, sides in self.folds.items()
        }
        units, labels, groups = (
            [column[row] for row in firsts] for column in (self.units, self.labels, self.groups)
        )
        return Splits(units, labels, groups, folds)

    def thinned(self, share: float, strata_of: Callable[..., np.ndarray]) -> "Splits":
        """Each fold trains on about this share of each stratum, in whole groups."""
        folds = {}
        for fold, sides in self.folds.items():
            _, labels, groups = self.rows(fold, "train")
            units = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
            order, is_kept = (
                np.random.default_rng(0).permutation(units.max() + 1),
                np.zeros(len(labels), bool),
            )
            for is_own in (strata := strata_of(labels, groups)) == np.unique(strata)[:, None]:
                lacking = max(_LEAST_IN_A_CURVE, round(share * is_own.sum())) - (is_kept & is_own).sum()
                gains = np.bincount(units[is_own & ~is_kept], minlength=len(order))[order]
                is_kept |= np.isin(units, order[(gains > 0) & (np.cumsum(gains) - gains < lacking)])
            folds[fold] = sides | {"train": np.array(sides["train"])[is_kept].tolist()}
        return replace(self, folds=folds)

    @classmethod
    def read(cls, path: Path) -> "Splits":
        stored = SPLITS.read_json(path)
        return cls(**{key.name: stored[key.name] for key in fields(cls) if key.name in stored})


class SplitSettings(Settings):
    """Any of the first three keys replaces a split that the data gives.

    Groups are kept whole, so sizes are met only as nearly as whole groups allow.
    """

    folds: Annotated[int, Field(ge=2)] | None = None
    """Cut the samples into this many folds, each with its share of every class."""
    train_fraction: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Train on this share of each class."""
    train_per_class: PositiveInt | None = None
    """Train on this many samples of each class."""
    test_per_class: PositiveInt | None = None
    """With `train_per_class`: test on at most this many of each class, and leave the others unused."""
    seed: NonNegativeInt = 0
    """The seed of the draw."""

    @property
    def is_drawn(self) -> bool:
        return bool(self.folds or self.train_fraction or self.train_per_class)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.folds, self.train_fraction, self.train_per_class)) > 1:
            raise ValueError("give only one of folds, train_fraction and train_per_class")
        if self.test_per_class and not self.train_per_class:
            raise ValueError("test_per_class needs train_per_class")
        return self


def split_samples(samples: Sequence[Sample], settings: SplitSettings) -> list[Fold]:
    labels = np.array([sample.label for sample in samples])
    groups = np.array([sample.group for sample in samples]) if samples[0].group else None
    if len(set(labels)) < 2:
        raise InputError(f"there is only one class, '{labels[0]}'; classification needs at least two")
    names = np.array([sample.name for sample in samples]) if groups is None else groups
    if settings.train_fraction or settings.train_per_class:
        return [_hold_out(labels, names, settings)]
    if samples[0].fold and not settings.folds:
        return _by_column(samples)
    if samples[0].side and not settings.folds:
        return [_as_given(samples)]
    k = settings.folds or min(DEFAULT_FOLDS, DEFAULT_FOLDS if groups is None else max(2, len(set(groups))))
    _require_sizes(labels, k, f"{k} folds", "split.folds", spare=0)
    return steady_folds(labels, names, k, settings.seed) or stratified_folds(
        labels, groups, k, settings.seed, "split.folds"
    )


def _require_sizes(labels: np.ndarray, least: int, purpose: str, key: str, spare: int) -> None:
    classes, sizes = np.unique(labels, return_counts=True)
    small = [
        f"'{label}' has {size}" for label, size in zip(classes, sizes, strict=True) if size < least + spare
    ]
    if small:
        feasible = sizes.min() - spare
        advice = f"Set '{key}' to {feasible} or less, or add samples." if feasible > 1 else "Add samples."
        raise InputError(f"too few samples for {purpose}: class {some(small)}. {advice}")


def _as_given(samples: Sequence[Sample]) -> Fold:
    is_train = np.array([sample.side == "train" for sample in samples])
    if is_train.all() or not is_train.any():
        raise InputError(f"the given split has no {'test' if is_train.any() else 'training'} samples")
    train_groups, test_groups = ({s.group for s in samples if s.side == side} for side in ("train", "test"))
    if shared := sorted((train_groups & test_groups) - {""}):
        raise InputError(
            f"the given split puts group {some(shared)} on both sides, which would inflate the scores. "
            "Move its samples to one side, or set 'split.folds' to split by group."
        )
    return np.flatnonzero(is_train), np.flatnonzero(~is_train)


def fold_names(samples: Sequence[Sample]) -> list[str]:
    """The values of the folds' column, in the order of the folds. Numbers are in their own order."""
    names = sorted({sample.fold for sample in samples})
    return sorted(names, key=len) if all(name.isdecimal() for name in names) else names


def _by_column(samples: Sequence[Sample]) -> list[Fold]:
    if len(names := fold_names(samples)) < 2 or len(names) > _MOST_GIVEN_FOLDS:
        raise InputError(
            f"'columns.fold' names a column with {len(names)} value(s). Each value is a fold, "
            f"so there must be 2 to {_MOST_GIVEN_FOLDS}."
        )
    homes = Counter(group for group, _ in {(sample.group, sample.fold) for sample in samples if sample.group})
    if shared := sorted(group for group, folds in homes.items() if folds > 1):
        raise InputError(
            f"the given folds divide group {some(shared)}, which would inflate the scores. "
            "Move its samples to one fold, or set 'split.folds' to split by group."
        )
    given = np.array([sample.fold for sample in samples])
    return [(np.flatnonzero(given != name), np.flatnonzero(given == name)) for name in names]


def _hold_out(labels: np.ndarray, names: np.ndarray, settings: SplitSettings) -> Fold:
    """`names` are those of the rows' groups, or their own."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if settings.train_fraction:
        wanted = np.maximum(1, np.minimum(np.round(sizes * settings.train_fraction), sizes - 1))
    elif settings.train_per_class:
        purpose = f"{settings.train_per_class} training samples a class and a test sample"
        _require_sizes(labels, settings.train_per_class, purpose, "split.train_per_class", spare=1)
        wanted = np.full(len(sizes), settings.train_per_class)
    distinct, units = np.unique(names, return_inverse=True)
    make_up = np.zeros((units.max() + 1, len(sizes)), np.int32)
    np.add.at(make_up, (units, classes), 1)
    order = in_line(distinct.tolist(), settings.seed).tolist()
    train = _fill(order, make_up, wanted)
    test = [unit for unit in order if unit not in train]
    if settings.test_per_class:
        test = list(_fill(test, make_up, np.full(len(sizes), settings.test_per_class)))
    if not train or not test:
        raise InputError(
            f"whole groups cannot be split this way: no {'test' if train else 'training'} samples"
        )
    return np.flatnonzero(np.isin(units, list(train))), np.flatnonzero(np.isin(units, test))


def _fill(order: Sequence[int], make_up: np.ndarray, wanted: np.ndarray) -> set[int]:
    """Take each unit that brings the class sizes nearer to those wanted."""
    taken, lacking = set(), wanted.astype(float)
    for unit in order:
        if np.square(lacking - make_up[unit]).sum() < np.square(lacking).sum():
            taken.add(unit)
            lacking -= make_up[unit]
    return taken
