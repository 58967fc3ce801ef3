"""The report on ordered classes: that on classes, led by quadratic kappa."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evoweight.evaluation.agreement import kappa, of_all_rows
from evoweight.evaluation.agreement_intervals import OF_A_CORRELATION, estimate
from evoweight.evaluation.bootstrap import Gain, Pairs, paired_gain
from evoweight.evaluation.intervals import Estimate, share_among
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.scores import Scores
from evoweight.report.by_outcome.classes import ClassesReport, missing_classes
from evoweight.report.outcome_report import Folds

_NEAR_CHANCE = 0.15


class OrderedReport(ClassesReport):
    lead, of_strata = "kappa", ("kappa", "within_one")
    shown = ("kappa", "within_one", *ClassesReport.shown)
    methods = (
        "Agreement with the true grades was measured by Cohen's kappa with quadratic weights. Its 95% "
        "interval came from a jackknife over {units}, on Fisher's scale. The share within one grade has "
        "Wilson's interval. Where held-out training rows then had a higher kappa, a class was scored by its "
        f"nearness to the expected grade. {ClassesReport.methods}"
    )

    def estimates(self, folds: Folds) -> dict[str, Estimate]:
        graded = {"kappa": estimate(folds, _kappa, OF_A_CORRELATION), "within_one": _within_one(folds)}
        return graded | super().estimates(folds)

    def gain(self, folds: Pairs) -> Gain:
        return paired_gain(folds, _kappa)

    def chance(self, folds: Sequence[Scores]) -> list[dict[str, float]]:
        return [level | {"kappa": 0} for level in super().chance(folds)]

    def permutation_p(self, folds: Sequence[Scores], permutations: int) -> float:
        return permutation_p(
            folds, permutations, _ranks, lambda *pair: np.nan_to_num(of_all_rows(kappa, *pair))
        )

    def alarms(self, folds: Sequence[Scores]) -> Iterator[str]:
        # A few groups widen any interval, which is no sign that the model has failed.
        pooled = Scores.pooled(folds)
        measured = estimate(
            [[replace(pooled, groups=np.full(len(pooled.truth), ""))]], _kappa, OF_A_CORRELATION
        )
        figures = f"its kappa is {measured.value:.2f}, and chance is 0"
        if measured.value < _NEAR_CHANCE:
            yield f"the model scores near chance, or worse: {figures}"
        elif measured.low <= 0:
            yield f"with so few test {pooled.noun}s, the score cannot be told from chance: {figures}"
        yield from missing_classes(pooled)
        yield from self.under_validation(folds)

    def meaning(self, estimates: pd.Series, samples: str) -> str:
        return (
            f"Of {samples}, {estimates.accuracy:.0%} got the right grade, and {estimates.within_one:.0%} "
            "were within one grade. Quadratic kappa counts a miss by the square of its size. It is 1 for "
            "perfect agreement, and 0 for guessing."
        )


REPORT = OrderedReport()


def _ranks(tested: Scores) -> tuple[np.ndarray, np.ndarray]:
    return tested.outcome.ranks(tested.truth), tested.outcome.ranks(tested.predicted)


def _kappa(tested: Scores, weights: np.ndarray) -> np.ndarray:
    return kappa(*_ranks(tested), weights)


def _within_one(folds: Folds) -> Estimate:
    """Of the test rows of all folds, each with the mean of its seeds."""
    hits = [np.mean([abs(np.subtract(*_ranks(tested))) <= 1 for tested in seeds], axis=0) for seeds in folds]
    return share_among(Scores.pooled([seeds[0] for seeds in folds]), np.concatenate(hits))
