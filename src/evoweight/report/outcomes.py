"""Confusions and ROC curves of the few methods that stand for each set of features."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evoweight.evaluation.metrics import measure
from evoweight.evaluation.results import (
    AUTO,
    BEST,
    BEST_STANDARD,
    EVOLVED,
    FUSED,
    KEY_COLUMNS,
    NEAREST_NEIGHBOUR,
    POOLED_SVM,
    Result,
)
from evoweight.evaluation.roc import FALSE_RATES, mean_curve
from evoweight.evaluation.scores import Scores
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE
from evoweight.report.stored import table_of

Shown = dict[tuple[str, str], dict[tuple[str, str], list[Scores]]]
"""By data set and features, then by method and preset: the scores of each fold. The first method leads."""

_FIRST = (EVOLVED, BEST_STANDARD, FUSED, POOLED_SVM, NEAREST_NEIGHBOUR, DEFAULT_ENSEMBLE, "e4", "svm")
_MOST_SHOWN = 4


def shown_methods(results: Sequence[Result], chosen: pd.DataFrame) -> Shown:
    """Picked by name and by training rows, never by a test score."""
    seeds = set(chosen[KEY_COLUMNS].itertuples(index=False, name=None))
    found: Shown = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        if not key["seed"] or tuple(key[name] for name in KEY_COLUMNS) in seeds:
            found[key["dataset"], key["features"]][key["method"], key["preset"]].append(scores)
    for names, methods in found.items():
        usual = [method for name in _FIRST for method in methods if method[0] == name]
        is_auto = names[1] == AUTO and (BEST, "") in methods
        shown = list(methods) if is_auto else (usual or list(methods))[:_MOST_SHOWN]
        found[names] = {method: methods[method] for method in shown}
    return found


def confusions(shown: Shown) -> pd.DataFrame:
    rows = []
    for names, methods in shown.items():
        method, folds = next(iter(methods.items()))
        pairs = Counter(pair for s in folds for pair in zip(s.truth, s.predicted, strict=True))
        rows += [[*names, *method, *pair, count] for pair, count in sorted(pairs.items())]
    return table_of("confusions", rows)


def roc_curves(shown: Shown) -> pd.DataFrame:
    rows = []
    for names, methods in shown.items():
        for method, folds in methods.items():
            if curves := [curve for curve in map(mean_curve, folds) if curve is not None]:
                auc = np.nanmean([measure(s.truth, s.classes, s.scores)["auc"] for s in folds])
                points = zip(FALSE_RATES, np.mean(curves, axis=0), strict=True)
                rows += [[*names, *method, auc, *point] for point in points]
    return table_of("roc", rows).round(6)
