"""The report on a number: errors in its own unit, agreement, and how often the intervals hold the truth."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from evoweight.data.labels import number_strata
from evoweight.evaluation.agreement import OF_NUMBERS, mae, of_all_rows
from evoweight.evaluation.agreement_intervals import OF_A_CORRELATION, OF_AN_ERROR, OF_R2, estimate
from evoweight.evaluation.bootstrap import Gain, Pairs, paired_gain
from evoweight.evaluation.intervals import Estimate, share_among
from evoweight.evaluation.outcomes.number import LEVEL_OF_PREDICTIONS
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.results import MEDIAN
from evoweight.evaluation.scores import Scores
from evoweight.report.measures import MEASURES
from evoweight.report.outcome_report import MOST_MISTAKES, Folds, Mistake, OutcomeReport, Row

_SCALES = {"mae": OF_AN_ERROR, "rmse": OF_AN_ERROR, "r2": OF_R2, "spearman": OF_A_CORRELATION}
_MOST_POINTS, _SHELVES = 3000, 4
_NEAR_THE_MEDIAN, _LEAST_COVERAGE = 0.9, 0.8
_ERROR = MEASURES["mae"]


class NumberReport(OutcomeReport):
    lead, shown, of_strata, floor = "mae", (*OF_NUMBERS, "coverage"), ("mae", "rmse"), MEDIAN
    methods = (
        "The mean absolute error (MAE), the root mean square error, R² and Spearman's rank correlation "
        "have 95% intervals from a jackknife over {units}, on a logarithmic or on Fisher's scale. Each "
        "prediction had a 90% interval, whose width was the conformal quantile of the absolute errors of "
        "held-out training rows. The share of true values within it has Wilson's interval [@wilson1927]."
    )

    def estimates(self, folds: Folds) -> dict[str, Estimate]:
        measured = {name: estimate(folds, partial(_measured, name), scale) for name, scale in _SCALES.items()}
        if folds[0][0].limits is not None:
            hits = np.concatenate([np.mean(list(map(_is_covered, seeds)), axis=0) for seeds in folds])
            measured["coverage"] = share_among(Scores.pooled([seeds[0] for seeds in folds]), hits)
        return measured

    def gain(self, folds: Pairs) -> Gain:
        return paired_gain(folds, lambda tested, weights: -_measured("mae", tested, weights))

    def chance(self, folds: Sequence[Scores]) -> list[dict[str, float]]:
        return [_of_the_median(tested).measures for tested in folds]

    def gain_of_chance(self, folds: Folds) -> Sequence[float]:
        return self.gain([(seeds, [_of_the_median(seeds[0])]) for seeds in folds])[:3]

    def permutation_p(self, folds: Sequence[Scores], permutations: int) -> float:
        return permutation_p(folds, permutations, _pairs, lambda *pair: -of_all_rows(mae, *pair))

    def plain_measures(self, folds: Sequence[Scores]) -> dict[str, float]:
        truth, predicted = _pairs(pooled := Scores.pooled(folds))
        errors, widths = (
            predicted - truth,
            np.diff(pooled.limits if pooled.limits is not None else [np.nan] * 2),
        )
        deviation = errors.std(ddof=1) if len(errors) > 1 else np.nan
        return {"bias": errors.mean(), "error_deviation": deviation, "half_width": widths.mean() / 2}

    def of_leader(self, folds: Sequence[Scores]) -> Mapping[str, Iterable[Row]]:
        pooled = Scores.pooled(folds)
        return {"mistakes": ([pooled.samples[at], *cells] for at, *cells in self.mistakes(pooled))}

    def of_shown(self, folds: Sequence[Scores], is_first: bool) -> Mapping[str, Iterable[Row]]:
        """In the order of their numbers, which says nothing of the samples' names."""
        points = sorted(zip(*_pairs(Scores.pooled(folds)), strict=True)) if is_first else []
        return {"numbers": map(list, points[:: 1 + len(points) // _MOST_POINTS])}

    def sample_columns(self, pooled: Scores) -> dict[str, Any]:
        return {} if pooled.limits is None else dict(zip(("low", "high"), pooled.limits.T, strict=True))

    def mistakes(self, tested: Scores) -> list[Mistake]:
        truth, predicted = _pairs(tested)
        worst = np.argsort(-abs(predicted - truth), kind="stable")[:MOST_MISTAKES]
        return [(at, f"{truth[at]:.4g}", f"{predicted[at]:.4g}", np.nan) for at in worst]

    def shelves(self, labels: Sequence[str], arranged: Callable[..., list[str]]) -> dict[str, list[int]]:
        values = np.array(labels, float)
        quarters = np.array_split(np.argsort(values, kind="stable"), min(_SHELVES, len(values)))
        return {f"{values[rows[0]]:.4g} to {values[rows[-1]]:.4g}": rows.tolist() for rows in quarters}

    def successes(self, tested: Scores) -> list[int]:
        truth, predicted = _pairs(tested)
        order, strata = np.argsort(-abs(predicted - truth), kind="stable"), number_strata(truth, None)
        return [row for _, row in sorted(dict(zip(strata[order], order, strict=True)).items())]

    def alarms(self, folds: Sequence[Scores]) -> Iterator[str]:
        # A few groups widen any interval, which is no sign that the model has failed.
        alone = [[replace(fold, groups=np.full(len(fold.truth), ""))] for fold in folds]
        measured, floor = self.estimates(alone), np.mean([level["mae"] for level in self.chance(folds)])
        error, noun = measured["mae"].value, folds[0].noun
        figures = f"its MAE is {_ERROR.text(error)}, and that of the median is {_ERROR.text(float(floor))}"
        if error > _NEAR_THE_MEDIAN * floor:
            yield f"the model does little better than always answering the median, or worse: {figures}"
        elif self.gain_of_chance(alone)[2] >= 0:
            yield (
                f"with so few test {noun}s, the model cannot be told from always answering the median: "
                f"{figures}"
            )
        if (
            coverage := measured["coverage"]
        ).value < _LEAST_COVERAGE and coverage.high < LEVEL_OF_PREDICTIONS:
            yield (
                f"the {LEVEL_OF_PREDICTIONS:.0%} intervals hold the true value for only "
                f"{coverage.value:.0%} of the test {noun}s. These differ from the training {noun}s, or the "
                "model has learned an accident"
            )

    def meaning(self, estimates: pd.Series, samples: str) -> str:
        explained = "" if np.isnan(estimates.r2) else f" R² is {estimates.r2:.2f}."
        return (
            f"That is how far off it was on average, for {samples}. Always answering the median would be "
            f"off by {_ERROR.text(estimates.chance)}.{explained} Its {LEVEL_OF_PREDICTIONS:.0%} intervals "
            f"reach {_ERROR.text(estimates.half_width)} to each side, and held the true value for "
            f"{estimates.coverage:.0%}."
        )

    def drawings(self) -> Mapping[str, Callable[..., Any]]:
        from evoweight.report.figures import agreement

        return {"predicted": agreement.predicted, "bland_altman": agreement.bland_altman}


REPORT = NumberReport()


def _pairs(tested: Scores) -> tuple[np.ndarray, np.ndarray]:
    return tested.truth.astype(float), tested.scores[:, 0]


def _measured(name: str, tested: Scores, weights: np.ndarray) -> np.ndarray:
    return OF_NUMBERS[name](*_pairs(tested), weights)


def _is_covered(tested: Scores) -> np.ndarray:
    assert tested.limits is not None
    return (tested.limits[:, 0] <= (truth := tested.truth.astype(float))) & (truth <= tested.limits[:, 1])


def _of_the_median(tested: Scores) -> Scores:
    return replace(tested, scores=np.full_like(tested.scores, tested.learned["median"]), limits=None)
