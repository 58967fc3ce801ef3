"""The few methods that stand for each set of features, and the tables that only they get."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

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
from evoweight.evaluation.scores import Scores
from evoweight.methods.members.settings import DEFAULT_ENSEMBLE
from evoweight.report.contents import METHOD
from evoweight.report.outcome_report import Row, report_of
from evoweight.report.stored import rounded, table_of

Method = tuple[str, ...]
"""The columns `METHOD`."""
Shown = dict[tuple[str, str], dict[tuple[str, str], list[Scores]]]
"""By data set and features, then by method and preset: the scores of each fold. The first method leads."""

_FIRST = (EVOLVED, BEST_STANDARD, FUSED, POOLED_SVM, NEAREST_NEIGHBOUR, DEFAULT_ENSEMBLE, "e4", "svm")
_MOST_SHOWN = 4


def shown_methods(results: Sequence[Result], chosen: pd.DataFrame) -> Shown:
    """The methods to show. They are picked by name and by training rows, never by a test score."""
    seeds = set(chosen[KEY_COLUMNS].itertuples(index=False, name=None))
    by_set: Shown = defaultdict(lambda: defaultdict(list))
    for key, scores in results:
        if not key["seed"] or tuple(key[name] for name in KEY_COLUMNS) in seeds:
            by_set[key["dataset"], key["features"]][key["method"], key["preset"]].append(scores)
    for names, methods in by_set.items():
        usual = [method for name in _FIRST for method in methods if method[0] == name]
        is_auto = names[1] == AUTO and (BEST, "") in methods
        shown = list(methods) if is_auto else (usual or list(methods))[:_MOST_SHOWN]
        by_set[names] = {method: methods[method] for method in shown}
    return by_set


def leading_methods(shown: Shown) -> dict[Method, list[Scores]]:
    """For each data set, the method that stands for it, with the scores of each fold."""
    firsts: dict[Method, list[Scores]] = {
        (*names, *next(iter(methods))): next(iter(methods.values())) for names, methods in shown.items()
    }
    keys = leaders(dict(zip(METHOD, method, strict=True)) for method in firsts).values()
    return {(method := tuple(key.values())): firsts[method] for key in keys}


def tables_of_shown(shown: Shown) -> dict[str, pd.DataFrame]:
    rows = defaultdict[str, list[Row]](list)
    for names, methods in shown.items():
        for at, (method, folds) in enumerate(methods.items()):
            for table, cells in report_of(folds[0].outcome).of_shown(folds, is_first=not at).items():
                rows[table] += ([*names, *method, *row] for row in cells)
    return {table: rounded(table_of(table, rows[table])) for table in rows}


def class_scores(shown: Shown, dataset: str) -> pd.DataFrame:
    """A row for each test sample of each of its features' first method, with its scores."""
    tables = []
    for names, methods in shown.items():
        method, folds = next(iter(methods.items()))
        if names[0] == dataset:
            s, key = Scores.pooled(folds), dict(zip(METHOD, (*names, *method), strict=True))
            flags = "" if s.unfamiliar is None else np.where(s.unfamiliar, "true", "false")
            columns = key | {"fold": np.repeat(range(len(folds)), [len(fold.truth) for fold in folds])}
            columns |= {"sample": s.samples, "group": s.groups, "truth": s.truth, "predicted": s.predicted}
            columns |= {"unfamiliar": flags} | report_of(s.outcome).sample_columns(s)
            columns |= {} if s.deciding is None else {"deciding": np.char.replace(s.deciding, "\n", "; ")}
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables) if tables else pd.DataFrame(columns=METHOD)
