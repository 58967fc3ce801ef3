"""Confusions, curves and class scores of the few methods that stand for each set of features."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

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
    leaders,
)
from evoweight.evaluation.roc import FALSE_RATES, RECALLS, mean_curve, precisions, true_rates
from evoweight.evaluation.scores import Scores
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE
from evoweight.report.contents import METHOD
from evoweight.report.stored import table_of

Method = tuple[str, ...]
"""The columns `METHOD`."""
Shown = dict[tuple[str, str], dict[tuple[str, str], list[Scores]]]
"""By data set and features, then by method and preset: the scores of each fold. The first method leads."""

_FIRST = (EVOLVED, BEST_STANDARD, FUSED, POOLED_SVM, NEAREST_NEIGHBOUR, DEFAULT_ENSEMBLE, "e4", "svm")
_MOST_SHOWN = 4


def shown_methods(results: Sequence[Result], chosen: pd.DataFrame) -> Shown:
    """The methods to show. They are picked by name and by training rows, never by a test score."""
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


def leading(shown: Shown) -> dict[Method, list[Scores]]:
    """For each data set, the method that stands for it, with the scores of each fold."""
    firsts: dict[Method, list[Scores]] = {
        (*names, *next(iter(methods))): next(iter(methods.values())) for names, methods in shown.items()
    }
    keys = leaders(dict(zip(METHOD, method, strict=True)) for method in firsts).values()
    return {(method := tuple(key.values())): firsts[method] for key in keys}


def roc_curves(shown: Shown) -> pd.DataFrame:
    rows = []
    for method, folds, curve in _mean_curves(shown, true_rates):
        auc = np.nanmean([measure(s.truth, s.classes, s.scores)["auc"] for s in folds])
        rows += [[*method, auc, *point] for point in zip(FALSE_RATES, curve, strict=True)]
    return table_of("roc", rows).round(6)


def precision_recall_curves(shown: Shown) -> pd.DataFrame:
    curves = _mean_curves(shown, precisions)
    rows = [[*method, *point] for method, _, curve in curves for point in zip(RECALLS, curve, strict=True)]
    return table_of("precision_recall", rows).round(6)


def _mean_curves(shown: Shown, kind: Callable[..., np.ndarray]) -> Iterator[tuple[Method, list[Scores], Any]]:
    for names, methods in shown.items():
        for method, folds in methods.items():
            if curves := [curve for found in folds if (curve := mean_curve(found, kind)) is not None]:
                yield (*names, *method), folds, np.mean(curves, axis=0)


def class_scores(shown: Shown, dataset: str) -> pd.DataFrame:
    """A row for each test sample of each of its features' first method, and two columns for each class."""
    tables = []
    for names, methods in shown.items():
        method, folds = next(iter(methods.items()))
        if names[0] == dataset:
            s, key = Scores.pooled(folds), dict(zip(METHOD, (*names, *method), strict=True))
            flags = "" if s.unfamiliar is None else np.where(s.unfamiliar, "true", "false")
            columns = key | {"fold": np.repeat(range(len(folds)), [len(own.truth) for own in folds])}
            columns |= {"sample": s.samples, "group": s.groups, "truth": s.truth, "predicted": s.predicted}
            columns["unfamiliar"] = flags
            for prefix, values in ("score", s.scores), ("probability", s.probabilities):
                if values is not None:
                    columns |= dict(
                        zip((f"{prefix}: {c}" for c in s.classes), values.T.round(6), strict=True)
                    )
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables) if tables else pd.DataFrame(columns=METHOD)
