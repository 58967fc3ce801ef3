"""The report on classes: macro-F1, confusions, curves, and the signs of a model that has failed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evoweight.evaluation.bootstrap import Gain, paired_gain
from evoweight.evaluation.calibration import Reliability
from evoweight.evaluation.chance import chance, chance_by_fold
from evoweight.evaluation.intervals import Estimate, by_class, overall
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.roc import FALSE_RATES, RECALLS, mean_curve, precisions, true_rates
from evoweight.evaluation.scores import Scores
from evoweight.report.outcome_report import Folds, OutcomeReport, Row
from evoweight.support.errors import some

_NEAR_CHANCE = 0.15
"""A share of the way from chance to a perfect score."""
_FAR_UNDER_VALIDATION, _MOST_MISTAKES = 0.15, 12


class ClassesReport(OutcomeReport):
    lead, of_strata = "macro_f1", ("macro_f1", "accuracy")
    methods = (
        "Measures have 95% score intervals, which extend Wilson's [@wilson1927], with a design effect that "
        "was estimated by a jackknife over {units}. Each sample was given the class with the highest score. "
        "Probabilities were a softmax of the scores, calibrated on held-out training rows to the classes' "
        "frequencies in training."
    )

    def estimates(self, folds: Folds) -> dict[str, Estimate]:
        return overall(folds)

    def gain(self, folds: Sequence[tuple[Sequence[Scores], Sequence[Scores]]]) -> Gain:
        return paired_gain(folds)

    def chance(self, folds: Sequence[Scores]) -> list[dict[str, float]]:
        return chance_by_fold(folds)

    def plain_measures(self, folds: Sequence[Scores], permutations: int) -> dict[str, float]:
        pooled = Scores.pooled(folds)
        measures = {"commonest": max(Counter(pooled.truth).values()) / len(pooled.truth)}
        if pooled.probabilities is not None:
            measures["calibration_error"] = _reliability(pooled).error
        return measures | ({"permutation_p": permutation_p(folds, permutations)} if permutations else {})

    def of_leader(self, folds: Sequence[Scores]) -> Mapping[str, Iterable[Row]]:
        pooled = Scores.pooled(folds)
        bins = zip(*_reliability(pooled), strict=True) if pooled.probabilities is not None else ()
        return {
            "class_estimates": [
                [label, np.sum(pooled.truth == label), name, *estimate]
                for label, measures in by_class(pooled).items()
                for name, estimate in measures.items()
            ],
            "calibration": map(list, bins),
            "mistakes": ([pooled.samples[at], *cells] for at, *cells in mistakes(pooled)),
        }

    def of_shown(self, folds: Sequence[Scores], is_first: bool) -> Mapping[str, Iterable[Row]]:
        pairs = Counter(pair for scores in folds for pair in zip(scores.truth, scores.predicted, strict=True))
        tables = {"confusions": [[*pair, count] for pair, count in sorted(pairs.items())] * is_first}
        if (rates := _mean_curve(folds, true_rates)) is not None:
            auc = np.nanmean([scores.measures["auc"] for scores in folds])
            tables["roc"] = [[auc, *point] for point in zip(FALSE_RATES, rates, strict=True)]
            tables["precision_recall"] = list(
                map(list, zip(RECALLS, _mean_curve(folds, precisions), strict=True))
            )
        return tables

    def sample_columns(self, pooled: Scores) -> dict[str, Any]:
        kinds = {"score": pooled.scores, "probability": pooled.probabilities}
        return {
            f"{kind}: {label}": column
            for kind, values in kinds.items()
            if values is not None
            for label, column in zip(pooled.classes, values.T.round(6), strict=True)
        }

    def alarms(self, folds: Sequence[Scores]) -> Iterator[str]:
        # A few groups widen any interval, which is no sign that the model has failed.
        measured = overall([[replace(fold, groups=np.full(len(fold.truth), ""))] for fold in folds])
        balanced, f1, level = (
            measured["balanced_accuracy"],
            measured["macro_f1"],
            chance(folds)["balanced_accuracy"],
        )
        figures = f"its balanced accuracy is {balanced.value:.1%}, and chance is {level:.1%}"
        if balanced.value < level + _NEAR_CHANCE * (1 - level):
            yield f"the model scores near chance, or worse: {figures}"
        elif balanced.low <= level:
            yield f"with so few test samples, the score cannot be told from chance: {figures}"
        yield from _of_missing_classes(Scores.pooled(folds))
        validation = np.mean([scores.learned.get("validation_f1", np.nan) for scores in folds])
        if validation - f1.value > _FAR_UNDER_VALIDATION and validation > f1.high:
            yield (
                f"the test score is far under validation: macro-F1 {f1.value:.0%} against {validation:.0%} "
                "on held-out training rows. The test samples differ from those, or the model has learned an "
                "accident"
            )

    def meaning(self, estimates: pd.Series, samples: str) -> str:
        return (
            f"It got {estimates.accuracy:.0%} of {samples} right. Always naming the commonest class would "
            f"get {estimates.commonest:.0%}. Macro-F1 counts every class alike; its chance level is "
            f"{estimates.chance:.1%}."
        )

    def drawings(self) -> Mapping[str, Callable[..., Any]]:
        from evoweight.report.figures import confusion, curves

        return {"confusion": confusion.confusion, "roc": curves.roc}


REPORT = ClassesReport()


def mistakes(tested: Scores) -> list[tuple[int, str, str, float]]:
    """The errors, most confident first.

    Each has the row, its true and its predicted class, and that one's probability.
    """
    has_none = tested.probabilities is None
    sureness = tested.scores.max(axis=1) if has_none else tested.probability_of_predicted
    predicted, order = tested.predicted, np.argsort(-sureness, kind="stable")
    wrong = order[(predicted != tested.truth)[order]][:_MOST_MISTAKES]
    return [(at, tested.truth[at], predicted[at], np.nan if has_none else sureness[at]) for at in wrong]


def _reliability(pooled: Scores) -> Reliability:
    return Reliability.of(pooled.probability_of_predicted[:, None], pooled.predicted == pooled.truth)


def _mean_curve(folds: Sequence[Scores], kind: Callable[..., np.ndarray]) -> Any:
    curves = [curve for scores in folds if (curve := mean_curve(scores, kind)) is not None]
    return np.mean(curves, axis=0) if curves else None


def _of_missing_classes(pooled: Scores) -> Iterator[str]:
    if unknown := np.setdiff1d(pooled.truth, pooled.classes).tolist():
        yield (
            f"the model does not know the class {some(list(map(repr, unknown)), 20)}, so "
            f"{np.isin(pooled.truth, unknown).sum()} sample(s) count as wrong. "
            f"It knows {some(list(map(repr, pooled.classes.tolist())))}"
        )
    if never := np.setdiff1d(np.intersect1d(pooled.truth, pooled.classes), pooled.predicted).tolist():
        first, *others = set(pooled.predicted.tolist())
        always = "" if others else f"it calls all {len(pooled.truth)} test samples {first!r}, so "
        yield f"{always}the model never predicts the class {some(list(map(repr, never)))}"
