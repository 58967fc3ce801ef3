"""Tables 5 and 6 of Escalante et al., which are of words alone."""

from collections.abc import Sequence

import pandas as pd
from tabulate import tabulate

from evoweight.evaluation.results import EVOLVED, KEY_COLUMNS
from evoweight.report.records import Search

COMPARISON_CAPTION = (
    "Test macro-F1, %, averaged over folds. Evolved: mean ± standard deviation of the seeds. "
    "best-standard is chosen on training rows."
)


def comparison(scores: pd.DataFrame) -> pd.DataFrame:
    """One row a data set and kind of feature, one column a method."""
    scores = scores[(scores.preset == "") | (scores.method == EVOLVED)]
    table = scores.assign(
        method=scores.method.where(scores.preset == "", scores.method + " (" + scores.preset + ")"),
        f1=100 * scores.macro_f1,
    )
    by_seed = table.groupby(["dataset", "features", "method", "seed"], sort=False).f1.mean().reset_index()
    sets = {key: rows for key, rows in by_seed.groupby(["dataset", "features"], sort=False)}  # noqa: C416
    if len(sets) > 1:
        sets["average", ""] = by_seed.groupby(["method", "seed"], sort=False).f1.mean().reset_index()
    methods = list(table.method.unique())
    rows = [
        [*key, *(_spread(of_set.f1[of_set.method == m]) for m in methods)] for key, of_set in sets.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "features", *methods])


def _spread(values: pd.Series) -> str:
    return f"{values.mean():.2f}" + (f" ± {values.std():.2f}" if len(values) > 1 else "")


def evolved_formulas(
    formulas: pd.DataFrame, scores: pd.DataFrame, searches: Sequence[Search]
) -> pd.DataFrame:
    """Every seed's formula, so that none is picked by its test score."""
    fitness = pd.DataFrame(
        [key | {"fitness": s["fitness"]} for key, s in searches], columns=[*KEY_COLUMNS, "fitness"]
    )
    table = fitness.merge(formulas, on=KEY_COLUMNS).merge(scores, on=KEY_COLUMNS)
    columns = ["dataset", "features", "preset", "fold", "seed", "fitness", "macro_f1", "formula"]
    return table[columns].round(4)


def summary(comparison: pd.DataFrame) -> list[str]:
    """The comparison turned on its side to fit a terminal."""
    headers = ["", *(f"{dataset}\n{features}" for dataset, features in comparison.iloc[:, :2].to_numpy())]
    rows = [[method, *cells] for method, cells in comparison.iloc[:, 2:].items()]
    return [tabulate(rows, headers, disable_numparse=True), COMPARISON_CAPTION] if rows else []
