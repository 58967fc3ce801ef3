"""The signs that a model should not be trusted. They come first, on the screen and on the page."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from evoweight.evaluation.chance import chance
from evoweight.evaluation.intervals import overall
from evoweight.evaluation.results import NEAREST_NEIGHBOUR, POOLED_SVM, SIMPLE
from evoweight.evaluation.scores import Scores
from evoweight.report.evidence import Context
from evoweight.report.outcomes import Method
from evoweight.support.errors import some

_NEAR_CHANCE = 0.15
"""A share of the way from chance to a perfect score."""
_FAR_UNDER_VALIDATION, _MANY_UNFAMILIAR = 0.15, 0.2
_BASELINES = (SIMPLE, NEAREST_NEIGHBOUR, POOLED_SVM)


def alarms(
    leading: Mapping[Method, list[Scores]], estimates: pd.DataFrame, contexts: Mapping[str, Context]
) -> list[tuple[str, str]]:
    rows = []
    for (dataset, *_), folds in leading.items():
        own = estimates[(estimates.dataset == dataset) & (estimates.level == "samples")]
        texts = [*_of_scores(folds), *_of_baselines(own), *contexts.get(dataset, Context()).doubts]
        rows += [(dataset, f"{text[0].upper()}{text[1:]}.") for text in texts]
    return rows


def _of_scores(folds: list[Scores]) -> Iterator[str]:
    pooled = Scores.pooled(folds)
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
    if unknown := np.setdiff1d(pooled.truth, pooled.classes).tolist():
        yield (
            f"the model does not know the class {some(list(map(repr, unknown)), 20)}, so "
            f"{np.isin(pooled.truth, unknown).sum()} sample(s) count as wrong. "
            f"It knows {some(list(map(repr, pooled.classes.tolist())))}"
        )
    if never := np.setdiff1d(np.intersect1d(pooled.truth, pooled.classes), pooled.predicted).tolist():
        answers = set(pooled.predicted.tolist())
        always = (
            f"it calls all {len(pooled.truth)} test samples {answers.pop()!r}, so "
            if len(answers) == 1
            else ""
        )
        yield f"{always}the model never predicts the class {some(list(map(repr, never)))}"
    validation = np.mean([found.learned.get("validation_f1", np.nan) for found in folds])
    if validation - f1.value > _FAR_UNDER_VALIDATION and validation > f1.high:
        yield (
            f"the test score is far under validation: macro-F1 {f1.value:.0%} against {validation:.0%} on "
            "held-out training rows. The test samples differ from those, or the model has learned an accident"
        )
    if pooled.unfamiliar is not None and (count := pooled.unfamiliar.sum()) > max(
        2, _MANY_UNFAMILIAR * len(pooled.truth)
    ):
        yield (
            f"{count} of the {len(pooled.truth)} test samples are unfamiliar: unlike any that it was "
            "trained on"
        )


def _of_baselines(estimates: pd.DataFrame) -> Iterator[str]:
    gains = estimates[(estimates.measure == "against_leader") & estimates.method.isin(_BASELINES)]
    for row in gains[(gains.estimate > 0) & (gains.features != "")].itertuples():
        how = "clearly" if row.low > 0 else "though that may be luck"
        yield f"a simple baseline wins: {row.method} is {100 * row.estimate:.1f} macro-F1 points ahead, {how}"
