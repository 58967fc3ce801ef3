"""What every search is given, what it records, and what it returns."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import numpy as np

from evoweight.data.layout import Layout
from evoweight.evaluation.outcomes.classes import Classes
from evoweight.methods.method import shared_groups
from evoweight.search.front import Assessment
from evoweight.search.journal import Journal
from evoweight.weighting.counts import Counts
from evoweight.weighting.statistics import learn_statistics
from evoweight.weighting.weigher import Weigher, WeightingSettings

Record = dict[str, Any]

log = logging.getLogger("evoweight.progress")


@dataclass(frozen=True)
class Problem:
    """Training rows only."""

    counts: Counts
    classes: np.ndarray
    """Numbered from 0, with none unused."""
    groups: np.ndarray | None
    layout: Layout
    weighting: WeightingSettings
    left_out: Sequence[str] = ()
    """The standard schemes that the search may not return."""

    @classmethod
    def of(cls, counts: Counts, labels: np.ndarray, groups: np.ndarray | None, *others: Any) -> "Problem":
        groups = shared_groups(groups)
        numbered = None if groups is None else np.unique(groups, return_inverse=True)[1]
        return cls(counts, Classes().targets(labels).classes, numbered, *others)

    @property
    def class_count(self) -> int:
        return int(self.classes.max()) + 1

    def rows(self, rows: np.ndarray) -> "Problem":
        classes = Classes().targets(self.classes[rows]).classes
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, counts=self.counts[rows], classes=classes, groups=groups)

    def statistics(self, names: set[str], rows: np.ndarray | slice) -> dict[str, np.ndarray]:
        counts, classes = self.counts[rows], self.classes[rows]
        return learn_statistics(names, counts, classes, self.weighting.class_reduction, self.layout)

    def weigher(self, formula: str) -> Weigher:
        return Weigher(formula, self.layout, self.weighting)


def mean_history(histories: Sequence[list[Record]]) -> list[Record]:
    """Of searches side by side. One that has stopped keeps its last record. The first gives the formula."""
    joined = []
    for at in range(max(map(len, histories))):
        records = [history[min(at, len(history) - 1)] for history in histories if history]
        means = {
            key: fmean(each[key] for each in records) for key in ("best_fitness", "mean_fitness", "mean_size")
        }
        joined.append(
            records[0]
            | means
            | {"generation": at, "evaluations": sum(each["evaluations"] for each in records)}
        )
    return joined


@dataclass(frozen=True)
class SearchResult:
    formula: str
    fitness: float
    history: list[Record]
    """One record a generation."""
    details: Record
    front: list[Record] = field(default_factory=list)
    parts: list[Record] = field(default_factory=list)
    """What the formula would lose without each of its parts."""

    @property
    def fallback(self) -> str | None:
        """The standard scheme that is returned because evolution found nothing better."""
        return None if self.details.get("evolved", True) else self.details["rival"]


@dataclass
class Search:
    problem: Any
    settings: Any
    seed: int
    threads: int
    journal: Journal
    is_random: bool = False
    """The control: no candidate inherits anything from an earlier one."""
    place: tuple[int, int] = (0, 1)
    """Its number among the searches that share a job, and how many they are."""
    history: list[Record] = field(default_factory=list)

    def run(self) -> SearchResult:
        raise NotImplementedError

    def recall(self, question: object, compute: Callable[[], Any]) -> Any:
        return self.journal.recall((self.place, question), compute)

    def record(self, evaluations: int, best: Assessment, population: Sequence[Assessment]) -> None:
        """Add a generation to the history, and report it."""
        record: Record = {
            "generation": len(self.history),
            "evaluations": evaluations,
            "best_fitness": best.fitness,
            "mean_fitness": fmean(assessment.fitness for assessment in population),
            "mean_size": fmean(assessment.size for assessment in population),
            "best_formula": best.formula,
        }
        self.history.append(record)
        done = 100 * (self.place[0] + self.settings.share_done(record)) / self.place[1]
        log.info("%d%%: fitness %.4f in generation %d", done, best.fitness, record["generation"])
