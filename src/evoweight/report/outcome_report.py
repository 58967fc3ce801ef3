"""What the report asks of a kind of outcome: its statistics, its own tables and figures, and its words."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar

import pandas as pd

from evoweight.evaluation.bootstrap import Gain, Pairs
from evoweight.evaluation.intervals import Estimate
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.scores import Scores

Row = list[Any]
Folds = Sequence[Sequence[Scores]]
"""For each fold, the scores of each seed."""
Mistake = tuple[int, str, str, float]
"""A row, its true and its predicted label, and that one's probability."""
MOST_MISTAKES = 12


class OutcomeReport:
    """That of the kind `a` is `REPORT` in `by_outcome/a.py`."""

    lead: ClassVar[str]
    """The measure that methods are compared by."""
    shown: ClassVar[tuple[str, ...]]
    """The measures of the table `performance`, that one first."""
    floor: ClassVar[str]
    """What the tables call the model that knows nothing of the samples."""
    of_strata: ClassVar[tuple[str, ...]]
    """The measures that are given for each site or group."""
    methods: ClassVar[str]
    """What the methods paragraph says of predictions. `{units}` stands for groups or samples."""

    def estimates(self, folds: Folds) -> dict[str, Estimate]:
        """Its measures, with 95% intervals that take each group as one observation."""
        raise NotImplementedError

    def gain(self, folds: Pairs) -> Gain:
        """By how much the second of each pair is better in the leading measure."""
        raise NotImplementedError

    def chance(self, folds: Sequence[Scores]) -> list[dict[str, float]]:
        """For each fold, the measures of a model that knows nothing of the samples."""
        raise NotImplementedError

    def gain_of_chance(self, folds: Folds) -> Sequence[float]:
        """By how much that model is better in the leading measure, with the ends of the interval."""
        raise NotImplementedError

    def permutation_p(self, folds: Sequence[Scores], permutations: int) -> float:
        """The test of the leading measure."""
        raise NotImplementedError

    def plain_measures(self, folds: Sequence[Scores]) -> dict[str, float]:
        """Further rows of the table `estimates`, for the leading method. They have no interval."""
        raise NotImplementedError

    def of_leader(self, folds: Sequence[Scores]) -> Mapping[str, Iterable[Row]]:
        """By stored table, the rows of a data set's leading method, without the columns that name it."""
        raise NotImplementedError

    def of_shown(self, folds: Sequence[Scores], is_first: bool) -> Mapping[str, Iterable[Row]]:
        """The same for each method that the figures of a set of features show."""
        raise NotImplementedError

    def sample_columns(self, pooled: Scores) -> dict[str, Any]:
        """The last columns of the table `class_scores`."""
        raise NotImplementedError

    def mistakes(self, tested: Scores) -> list[Mistake]:
        """The worst answers, the worst first."""
        raise NotImplementedError

    def successes(self, tested: Scores) -> list[int]:
        """The rows of some of the best answers, across the labels."""
        raise NotImplementedError

    def shelves(self, labels: Sequence[str], arranged: Callable[..., list[str]]) -> dict[str, list[int]]:
        """The rows that are shown together, under their title."""
        raise NotImplementedError

    def alarms(self, folds: Sequence[Scores]) -> Iterator[str]:
        """The signs that a model with these test scores should not be trusted."""
        raise NotImplementedError

    def meaning(self, estimates: pd.Series, samples: str) -> str:
        """What the page says under the score. `estimates` are by measure, and `samples` counts those."""
        raise NotImplementedError

    def drawings(self) -> Mapping[str, Callable[..., Any]]:
        """The function that draws each of `Outcome.figures`."""
        raise NotImplementedError


def report_of(outcome: Outcome) -> OutcomeReport:
    return import_module(f"evoweight.report.by_outcome.{outcome.kind}").REPORT
