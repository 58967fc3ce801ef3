"""What every method is: it is fitted to the training rows of some channels, and then scores other rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evoweight.data.layout import Layout
from evoweight.encoders.features import Features
from evoweight.evaluation.bags import BagTargets
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.evaluation.targets import Targets
from evoweight.support.cost import Cost, Size
from evoweight.support.errors import InputError
from evoweight.support.settings import Kind

ROWS = "rows"
"""The name of a method's only channel."""

Channels = Mapping[str, Features]
State = dict[str, Any]
"""Arrays, numbers and further states, so that a model needs no pickle."""


@dataclass(frozen=True)
class Training:
    """All that a method may learn from. Nothing in it has seen a test row."""

    channels: Channels
    labels: np.ndarray
    groups: np.ndarray | None = None
    formulas: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By channel: what the best of earlier searches or schemes has learned, as in `Classifier.learned`."""
    threads: int = 1
    outcome: Outcome = field(default_factory=Classes)
    units: np.ndarray | None = None
    """Where a label belongs to a group: each row's group, numbered from 0 in the order in which they come."""
    solved: Any = None
    """The regression on all these rows, if other jobs have solved what `Method.posed` gave."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "groups", shared_groups(self.groups))

    @cached_property
    def columns(self) -> np.ndarray:
        """The names of the scores, such as the classes."""
        return self.outcome.columns(self.labels)

    @cached_property
    def targets(self) -> Targets:
        if self.units is not None:
            return BagTargets.of(self.by_unit.targets, self.units)
        return self.outcome.targets(self.labels, self.groups)

    @cached_property
    def by_unit(self) -> "Training":
        """A row for each answer. For groups, it has no channels."""
        if self.units is None:
            return self
        firsts = np.unique(self.units, return_index=True)[1]
        groups = None if self.groups is None else self.groups[firsts]
        return replace(self, channels={}, labels=self.labels[firsts], groups=groups, units=None, solved=None)


def shared_groups(groups: np.ndarray | None) -> np.ndarray | None:
    """Groups that each hold one sample are no groups, and must give the same folds and results as none."""
    return None if groups is None or len(np.unique(groups)) == len(groups) else groups


class LinearPart(NamedTuple):
    channel: str
    """Empty for the only one."""
    weigher: Any
    weights: np.ndarray
    """(weighted values, classes)."""


class Classifier:
    """A fitted method."""

    classes: np.ndarray
    weighting: Any = None
    """The feature map that it applies first, if it has one."""

    @property
    def formula(self) -> str | None:
        return self.weighting and self.weighting.formula

    @property
    def layout(self) -> Layout | None:
        """The layout of the words that it weights."""
        return getattr(self.weighting, "layout", None)

    @property
    def reads(self) -> Collection[str] | None:
        """The channels that it needs, unless it needs all."""
        return None

    @property
    def learned(self) -> dict[str, Any]:
        """What it chose on training rows: any of `formula`, `c` and `validation_f1`."""
        return {}

    @property
    def is_of_groups(self) -> bool:
        """Whether it was trained for one answer a group."""
        return False

    def coding_of(self, channel: str) -> Any:
        """What turns the channel's cells into numbers, if it holds a table's."""
        return None

    def of_samples_alone(self) -> "Classifier":
        """The part of it that scores one sample without its covariates or its group."""
        return self

    def scores(self, channels: Channels) -> np.ndarray:
        """One column for each class, even if there are two."""
        raise NotImplementedError

    def itemised(self, channels: Channels) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Its scores and, if they are a sum over channels, what each adds."""
        return self.scores(channels), {}

    def mapped(self, channels: Channels) -> Iterator[np.ndarray]:
        """The rows in the space in which it compares them, a part at a time."""
        raise InputError("this model compares whole samples, and has no coordinates")

    def linear_parts(self) -> tuple[list[LinearPart], "Classifier | None"]:
        """The terms of its scores that are linear in weighted words, and the classifier that is left."""
        return [], self

    def held_out(self, training: Training) -> np.ndarray:
        """Each training row's or group's scores from a fit that left it out, or NaN if no fit did."""
        raise NotImplementedError

    def state(self) -> State:
        raise NotImplementedError


class Method(Kind):
    """A subclass has its settings as fields."""

    package = "evoweight.methods"
    sentence: ClassVar[str] = ""
    """For the methods paragraph, if it is a baseline."""

    @property
    def searches(self) -> bool:
        """Whether `auto` must first search for its formula."""
        return False

    @property
    def can_be_posed(self) -> bool:
        return False

    def posed(self, training: Training) -> State:
        """The `problem` that other jobs are to solve before `fit`, and the coding of any `covariates`."""
        raise NotImplementedError

    def fit(self, training: Training) -> Classifier:
        raise NotImplementedError

    def fits(self, training: Training) -> Iterator[Classifier]:
        """What `fit` gives, and then any other ways to learn samples' scores from their groups' labels."""
        yield self.fit(training)

    @staticmethod
    def restored(state: State, classes: np.ndarray) -> Classifier:
        """The inverse of `Classifier.state`."""
        raise NotImplementedError

    def cost(self, sizes: Sequence[Size]) -> Cost:
        """The cost of one fit to channels of these sizes."""
        return Cost()


def only(channels: Channels) -> Features:
    (features,) = channels.values()
    return features
