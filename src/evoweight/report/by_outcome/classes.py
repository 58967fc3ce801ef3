"""The report on classes: macro-F1, confusions, curves, and the signs of a model that has failed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from evoweight.evaluation.bootstrap import Gain, Pairs, paired_gain
from evoweight.evaluation.calibration import Reliability
from evoweight.evaluation.chance import chance, chance_by_fold
from evoweight.evaluation.intervals import OVERALL, Estimate, by_class, overall
from evoweight.evaluation.metrics import auc_of
from evoweight.evaluation.permutation import permutation_p
from evoweight.evaluation.results import CHANCE
from evoweight.evaluation.roc import (
    FALSE_RATES,
    RECALLS,
    mean_curve,
    positive_classes,
    precisions,
    true_rates,
)
from evoweight.evaluation.scores import Scores
from evoweight.report.outcome_report import MOST_MISTAKES, Folds, Mistake, OutcomeReport, Row
from evoweight.support.errors import some

_NEAR_CHANCE = 0.15
"""A share of the way from chance to a perfect score."""
_FAR_UNDER_VALIDATION = 0.15


class ClassesReport(OutcomeReport):
    lead, of_strata = "macro_f1", ("macro_f1", "accuracy")
    shown: ClassVar[tuple[str, ...]] = OVERALL
    floor = CHANCE
    methods = (
        "Each class's sensitivity, specificity, precision and F1, and the predictive values of a decision, "
        "have Wilson's 95% interval [@wilson1927]. Accuracy, balanced accuracy, macro-F1 and MCC have "
        "evoweight's own extension of it to the confusion matrix, and AUC has Newcombe's score interval "
        "[@newcombe2006]. All were adjusted by a jackknife over {units}. Each sample was given the class "
        "with the highest score. "
        "Probabilities were a softmax of the scores, calibrated on held-out training rows to the classes' "
        "frequencies in training."
    )

    def estimates(self, folds: Folds) -> dict[str, Estimate]:
        return overall(folds)

    def gain(self, folds: Pairs) -> Gain:
        return paired_gain(folds)

    def chance(self, folds: Sequence[Scores]) -> list[dict[str, float]]:
        return chance_by_fold(folds)

    def gain_of_chance(self, folds: Folds) -> Sequence[float]:
        """Its level is known exactly, so the difference has the leader's interval."""
        level = np.mean([of_fold[self.lead] for of_fold in self.chance([seeds[0] for seeds in folds])])
        lead = self.estimates(folds)[self.lead]
        return [float(level - end) for end in (lead.value, lead.high, lead.low)]

    def permutation_p(self, folds: Sequence[Scores], permutations: int) -> float:
        return permutation_p(folds, permutations)

    def plain_measures(self, folds: Sequence[Scores]) -> dict[str, float]:
        pooled = Scores.pooled(folds)
        measures = {"commonest": max(Counter(pooled.truth).values()) / len(pooled.truth)}
        if pooled.probabilities is not None:
            measures["calibration_error"] = _reliability(pooled).error
        return measures

    def of_leader(self, folds: Sequence[Scores]) -> Mapping[str, Iterable[Row]]:
        pooled = Scores.pooled(folds)
        of_classes = by_class(pooled)
        bins = zip(*_reliability(pooled), strict=True) if pooled.probabilities is not None else ()
        return {
            "class_estimates": [
                [label, np.sum(pooled.truth == label), name, *estimate]
                for label in pooled.outcome.arranged(of_classes)
                for name, estimate in of_classes[label].items()
            ],
            "calibration": map(list, bins),
            "mistakes": ([pooled.samples[at], *cells] for at, *cells in self.mistakes(pooled)),
        }

    def of_shown(self, folds: Sequence[Scores], is_first: bool) -> Mapping[str, Iterable[Row]]:
        pooled = Scores.pooled(folds)
        pairs = Counter(zip(pooled.truth, pooled.predicted, strict=True))
        labels = pooled.outcome.arranged(label for pair in pairs for label in pair)
        confusions = [[*pair, pairs[pair]] for pair in product(labels, labels) if pair in pairs]
        tables, positive = {"confusions": confusions * is_first}, positive_classes(pooled)
        if (rates := _mean_curve(folds, positive, true_rates)) is not None:
            auc, named = _mean_curve(folds, positive, auc_of), "\n".join(positive)
            tables["roc"] = [[auc, *point, named] for point in zip(FALSE_RATES, rates, strict=True)]
            points = zip(RECALLS, _mean_curve(folds, positive, precisions), strict=True)
            tables["precision_recall"] = [[*point, named] for point in points]
        return tables

    def sample_columns(self, pooled: Scores) -> dict[str, Any]:
        kinds = {"score": pooled.scores, "probability": pooled.probabilities}
        columns = {
            f"{kind}: {label}": values[:, np.searchsorted(pooled.classes, label)].round(6)
            for kind, values in kinds.items()
            if values is not None
            for label in pooled.outcome.arranged(pooled.classes)
        }
        calls = pooled.called_positive
        return columns | ({} if calls is None else {"positive": np.where(calls, "true", "false")})

    def mistakes(self, tested: Scores) -> list[Mistake]:
        has_none = tested.probabilities is None
        sureness = tested.scores.max(axis=1) if has_none else tested.probability_of_predicted
        predicted, order = tested.predicted, np.argsort(-sureness, kind="stable")
        wrong = order[(predicted != tested.truth)[order]][:MOST_MISTAKES]
        return [(at, tested.truth[at], predicted[at], np.nan if has_none else sureness[at]) for at in wrong]

    def successes(self, tested: Scores) -> list[int]:
        order = np.argsort(tested.scores.max(axis=1), kind="stable")
        surest = {tested.truth[row]: row for row in order[(tested.predicted == tested.truth)[order]]}
        return [surest[label] for label in tested.outcome.arranged(surest)]

    def shelves(self, labels: Sequence[str], arranged: Callable[..., list[str]]) -> dict[str, list[int]]:
        return {label: np.flatnonzero(np.equal(labels, label)).tolist() for label in arranged(labels)}

    def alarms(self, folds: Sequence[Scores]) -> Iterator[str]:
        balanced, level = _as_if_independent(folds)["balanced_accuracy"], chance(folds)["balanced_accuracy"]
        figures = f"its balanced accuracy is {balanced.value:.1%}, and chance is {level:.1%}"
        if balanced.value < level + _NEAR_CHANCE * (1 - level):
            yield f"the model scores near chance, or worse: {figures}"
        elif balanced.low <= level:
            yield f"with so few test {folds[0].noun}s, the score cannot be told from chance: {figures}"
        yield from missing_classes(Scores.pooled(folds))
        yield from self.under_validation(folds)

    def under_validation(self, folds: Sequence[Scores]) -> Iterator[str]:
        f1 = _as_if_independent(folds)["macro_f1"]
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


def _as_if_independent(folds: Sequence[Scores]) -> dict[str, Estimate]:
    """A few groups widen any interval, which is no sign that the model has failed."""
    return overall([[replace(fold, groups=np.full(len(fold.truth), ""))] for fold in folds])


def _reliability(pooled: Scores) -> Reliability:
    return Reliability.of(pooled.probability_of_predicted[:, None], pooled.predicted == pooled.truth)


def _mean_curve(folds: Sequence[Scores], positive: list[str], kind: Callable[..., Any]) -> Any:
    curves = [curve for scores in folds if (curve := mean_curve(scores, kind, positive)) is not None]
    return np.mean(curves, axis=0) if curves else None


def missing_classes(pooled: Scores) -> Iterator[str]:
    if unknown := np.setdiff1d(pooled.truth, pooled.classes).tolist():
        yield (
            f"the model does not know the class {some(list(map(repr, unknown)), 20)}, so "
            f"{np.isin(pooled.truth, unknown).sum()} {pooled.noun}(s) count as wrong. "
            f"It knows {some(list(map(repr, pooled.classes.tolist())))}"
        )
    if never := np.setdiff1d(np.intersect1d(pooled.truth, pooled.classes), pooled.predicted).tolist():
        first, *others = set(pooled.predicted.tolist())
        always = "" if others else f"it calls all {len(pooled.truth)} test {pooled.noun}s {first!r}, so "
        yield f"{always}the model never predicts the class {some(list(map(repr, never)))}"
