"""The signs that a model should not be trusted. They come first, on the screen and on the page."""

from collections.abc import Iterator, Mapping

import pandas as pd

from evoweight.evaluation.results import NEAREST_NEIGHBOUR, POOLED_SVM, SIMPLE
from evoweight.evaluation.scores import Scores
from evoweight.report.evidence import Context
from evoweight.report.outcome_report import report_of
from evoweight.report.shown import Method

_MANY_UNFAMILIAR = 0.2
_BASELINES = (SIMPLE, NEAREST_NEIGHBOUR, POOLED_SVM)


def alarms(
    leading: Mapping[Method, list[Scores]], estimates: pd.DataFrame, contexts: Mapping[str, Context]
) -> list[tuple[str, str]]:
    rows = []
    for (dataset, *_), folds in leading.items():
        of_samples = estimates[(estimates.dataset == dataset) & (estimates.level == "samples")]
        texts = [*_of_scores(folds), *_of_baselines(of_samples), *contexts.get(dataset, Context()).doubts]
        rows += [(dataset, f"{text[0].upper()}{text[1:]}.") for text in texts]
    return rows


def _of_scores(folds: list[Scores]) -> Iterator[str]:
    pooled = Scores.pooled(folds)
    yield from report_of(pooled.outcome).alarms(folds)
    count, tested = 0 if pooled.unfamiliar is None else pooled.unfamiliar.sum(), len(pooled.truth)
    if count > max(2, _MANY_UNFAMILIAR * tested):
        yield f"{count} of the {tested} test samples are unfamiliar: unlike any that it was trained on"


def _of_baselines(estimates: pd.DataFrame) -> Iterator[str]:
    gains = estimates[(estimates.measure == "against_leader") & estimates.method.isin(_BASELINES)]
    for row in gains[(gains.estimate > 0) & (gains.features != "")].itertuples():
        how = "clearly" if row.low > 0 else "though that may be luck"
        yield f"a simple baseline wins: {row.method} is {100 * row.estimate:.1f} macro-F1 points ahead, {how}"
