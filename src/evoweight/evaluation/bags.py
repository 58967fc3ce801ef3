"""Groups that have one label each: how their samples' scores are pooled, and then judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from evoweight.data.folds import stratified_subset
from evoweight.evaluation.targets import Targets

_QUANTILES = (0.75, 0.9, 1.0)
MOST_BACKGROUNDS, _LEAST_OF_A_BAG = 6, 30
# What a pooling other than the mean must gain, in the summed loss of all groups, as it is one of several.
_COST_OF_CHOOSING = 1.5


class Pooling(NamedTuple):
    quantile: float | None = None
    """None takes the mean."""
    background: int | None = None
    """The class that the others are measured against. Its groups are those in which no sample stands out."""

    def margins(self, scores: np.ndarray) -> np.ndarray:
        return scores if self.background is None else scores - scores[:, [self.background]]

    def __call__(self, scores: np.ndarray, units: np.ndarray) -> np.ndarray:
        if self.quantile is None:
            return means_by(units, scores)
        return self._centred(np.take_along_axis(self.margins(scores), self._rows(scores, units), axis=0))

    def slopes(self, scores: np.ndarray, units: np.ndarray, by_pooled: np.ndarray) -> np.ndarray:
        """A loss's slopes by the samples' scores, from those by the pooled scores."""
        if self.quantile is None:
            return (by_pooled / np.bincount(units)[:, None])[units]
        np.put_along_axis(
            slopes := np.zeros_like(scores), self._rows(scores, units), self._centred(by_pooled), axis=0
        )
        if self.background is not None:
            slopes[:, self.background] -= slopes.sum(axis=1)
        return slopes

    def _centred(self, pooled: np.ndarray) -> np.ndarray:
        """The background's margin is always 0, and would rank no group above another."""
        return pooled if self.background is None else pooled - pooled.mean(axis=1, keepdims=True)

    def _rows(self, scores: np.ndarray, units: np.ndarray) -> np.ndarray:
        """For each unit and column, the row that lies at the quantile."""
        sizes = np.bincount(units)
        places = np.cumsum(sizes) - sizes + np.round(np.multiply(self.quantile or 0, sizes - 1)).astype(int)
        return np.column_stack([np.lexsort((column, units))[places] for column in self.margins(scores).T])


def means_by(units: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(units, column) for column in values.T]) / np.bincount(units)[:, None]


def poolings_for(columns: int) -> Iterator[Pooling]:
    yield Pooling()
    if columns == 1:
        yield from (Pooling(quantile) for high in _QUANTILES for quantile in (high, round(1 - high, 2)))
    else:
        backgrounds = range(columns) if columns <= MOST_BACKGROUNDS else [None]
        yield from (Pooling(quantile, background) for quantile in _QUANTILES for background in backgrounds)


class Pooled(NamedTuple):
    """The pooled scores, times `factor` and plus `offsets`, are the groups' scores."""

    pooling: Pooling
    factor: float
    offsets: np.ndarray
    scores: np.ndarray
    losses: np.ndarray
    """Each group's, with the cost of having chosen this pooling."""


@dataclass(frozen=True, kw_only=True)
class BagTargets(Targets):
    """Every sample is fitted to its group's label, and the scores are judged once they are pooled."""

    bags: Targets
    bag_of: np.ndarray
    """Each sample's row in `bags`."""

    @classmethod
    def of(cls, bags: Targets, bag_of: np.ndarray) -> Self:
        return cls(bags.classes[bag_of], bags.group_numbers[bag_of], bags=bags, bag_of=bag_of)

    @property
    def units(self) -> np.ndarray:
        return self.bag_of

    @property
    def ridges(self) -> tuple[float, ...]:  # type: ignore[override]
        return self.bags.ridges

    @property
    def scale(self) -> tuple[float, float]:
        return self.bags.scale

    @cached_property
    def values(self) -> np.ndarray:
        return self.bags.values[self.bag_of]

    @cached_property
    def weights(self) -> np.ndarray:
        """A large group weighs no more than a small one."""
        weights = (self.bags.weights / np.bincount(self.bag_of))[self.bag_of]
        return weights / weights.mean()

    def rows(self, rows: np.ndarray) -> Self:
        kept, bag_of = np.unique(self.bag_of[rows], return_inverse=True)
        return self.of(self.bags.rows(kept), bag_of)

    def subset(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Small groups stay whole, since one sample may be all that shows the label."""
        if len(self.bag_of) <= size:
            return np.arange(len(self.bag_of))
        sizes, order = np.bincount(self.bag_of), np.lexsort((rng.random(len(self.bag_of)), self.bag_of))
        most = max(size // len(sizes), _LEAST_OF_A_BAG)
        rows = order[np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < most]
        bags = stratified_subset(self.bags.classes, size * len(sizes) // len(rows), rng)
        rows = rows[np.isin(self.bag_of[rows], bags)]
        return np.sort(rows if len(rows) <= 1.1 * size else rng.permutation(rows)[:size])

    def pooled(self, scores: np.ndarray) -> Pooled:
        """The pooling that suits these scores best."""

        def under(pooling: Pooling) -> Pooled:
            factor, offsets = self.bags.aligned(raw := pooling(scores, self.bag_of))
            cost = _COST_OF_CHOOSING * (pooling != Pooling()) / len(raw)
            of_bags = factor * raw + offsets
            return Pooled(pooling, factor, offsets, of_bags, self.bags.losses(of_bags) + cost)

        return min(map(under, poolings_for(scores.shape[1])), key=lambda each: self.bags.mean(each.losses))

    def losses(self, scores: np.ndarray) -> np.ndarray:
        return self.pooled(scores).losses[self.bag_of]

    def slopes(self, scores: np.ndarray) -> np.ndarray:
        pooled = self.pooled(scores)
        return pooled.pooling.slopes(scores, self.bag_of, pooled.factor * self.bags.slopes(pooled.scores))

    def fitness(self, losses: np.ndarray) -> float:
        return self.bags.fitness(means_by(self.bag_of, losses[:, None])[:, 0])

    def validation_score(self, held: np.ndarray) -> float:
        return self.bags.validation_score(self.restored(self.pooled(self.standardised(held)).scores))
