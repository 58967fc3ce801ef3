"""The signs that a model should not be trusted. They come first, on the screen and on the page."""

from collections.abc import Iterator, Mapping

import pandas as pd

from evoweight.evaluation.results import COLUMNS_ONLY, NEAREST_NEIGHBOUR, POOLED_SVM, SIMPLE
from evoweight.evaluation.scores import Scores
from evoweight.report.decisions import missed_targets
from evoweight.report.evidence import Context
from evoweight.report.measures import MEASURES, Measure
from evoweight.report.outcome_report import report_of
from evoweight.report.shown import Method

_MANY_UNFAMILIAR = 0.2
_BASELINES = (SIMPLE, NEAREST_NEIGHBOUR, POOLED_SVM, COLUMNS_ONLY)


def alarms(
    leading: Mapping[Method, list[Scores]],
    estimates: pd.DataFrame,
    operating_points: pd.DataFrame,
    contexts: Mapping[str, Context],
) -> list[tuple[str, str]]:
    rows = []
    for (dataset, *_), folds in leading.items():
        outcome, texts = folds[0].outcome, list(_of_scores(folds))
        for _, point in operating_points[operating_points.dataset == dataset].iterrows():
            texts += missed_targets(point, outcome)
        texts += _of_baselines(estimates[estimates.dataset == dataset], MEASURES[report_of(outcome).lead])
        texts += contexts.get(dataset, Context()).doubts
        rows += [(dataset, f"{text[0].upper()}{text[1:]}.") for text in texts]
    return rows


def _of_scores(folds: list[Scores]) -> Iterator[str]:
    pooled = Scores.pooled(folds)
    yield from report_of(pooled.outcome).alarms(folds)
    count, tested = 0 if pooled.unfamiliar is None else pooled.unfamiliar.sum(), len(pooled.truth)
    if count > max(2, _MANY_UNFAMILIAR * tested):
        yield f"{count} of the {tested} test {pooled.noun}s are unfamiliar: unlike any that it was trained on"


def _of_baselines(estimates: pd.DataFrame, measure: Measure) -> Iterator[str]:
    gains = estimates[(estimates.measure == "against_leader") & estimates.method.isin(_BASELINES)]
    for row in gains[(measure.sign * gains.estimate > 0) & (gains.features != "")].itertuples():
        how = "clearly" if row.low * row.high > 0 else "though that may be luck"
        yield (
            f"a simple baseline wins: {row.method} is {measure.text(abs(row.estimate))} {measure.steps} "
            f"ahead, {how}"
        )
