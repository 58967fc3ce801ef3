"""What a model's threshold reaches on test rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evoweight.evaluation.intervals import by_class
from evoweight.evaluation.roc import decision_scores, positive_classes
from evoweight.evaluation.scores import Scores
from evoweight.report.contents import METHOD, OF_A_DECISION
from evoweight.report.measures import MEASURES
from evoweight.report.shown import Method
from evoweight.report.stored import table_of
from evoweight.support.errors import listed

_SIDES = np.array(["negative", "positive"])


def operating_points(leading: Mapping[Method, list[Scores]], models: Mapping[Method, Scores]) -> pd.DataFrame:
    """Each fold's test rows are called at that fold's threshold. The table gives the saved model's."""
    rows = []
    for method, folds in leading.items():
        if (pooled := Scores.pooled(folds)).called_positive is None:
            continue
        positive = positive_classes(pooled)
        of_sides = by_class(_as_one_question(pooled, positive))
        measured = of_sides["positive"] | {
            "ppv": of_sides["positive"]["precision"],
            "npv": of_sides["negative"]["precision"],
        }
        row = dict(zip(METHOD, method, strict=True)) | {
            "threshold": models[method].learned["threshold"] if method in models else np.nan,
            "positive": "\n".join(positive),
            "positives": np.isin(pooled.truth, positive).sum(),
            "negatives": np.isin(pooled.truth, positive, invert=True).sum(),
        }
        for name in OF_A_DECISION:
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), np.round(measured[name], 6), strict=True))
        rows.append(row)
    return table_of("operating_point", rows)


def _as_one_question(tested: Scores, positive: Sequence[str]) -> Scores:
    assert tested.called_positive is not None
    chances, truth = decision_scores(tested, positive), _SIDES[np.isin(tested.truth, positive).astype(int)]
    named = _SIDES[tested.called_positive.astype(int)]
    return replace(
        tested, scores=np.column_stack([1 - chances, chances]), classes=_SIDES, truth=truth, named=named
    )


def missed_targets(point: pd.Series, outcome: object) -> Iterator[str]:
    for name in ("sensitivity", "specificity"):
        if (target := getattr(outcome, name, None)) and point[f"{name}_high"] < target:
            yield (
                f"the threshold was set for a {name} of {target:.0%}, but reaches only {point[name]:.0%} in "
                "testing"
            )


def decision_text(point: pd.Series) -> str:
    def told(name: str) -> str:
        measure, (value, low, high) = MEASURES[name], point[[name, f"{name}_low", f"{name}_high"]]
        return measure.shown(value) + ("" if np.isnan(low) else f" ({measure.span(low, high, value)})")

    return (
        f"For finding {listed(point.positive.splitlines())}, the sensitivity is {told('sensitivity')} and "
        f"the specificity {told('specificity')}. The positive predictive value is {told('ppv')}, and the "
        f"negative one {told('npv')}."
    )
