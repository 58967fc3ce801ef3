"""The tables of a clinical or biological paper: measures with their intervals, overall and in parts."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from evoweight.evaluation.bootstrap import LEAST_UNITS
from evoweight.evaluation.intervals import OF_A_CLASS, OVERALL
from evoweight.report.contents import METHOD
from evoweight.report.stored import SET, Stored, method_name
from evoweight.report.tables.cells import Table, number

_HEADERS = {
    "macro_f1": "macro-F1",
    "balanced_accuracy": "balanced accuracy",
    "mcc": "MCC",
    "auc": "AUC",
    "f1": "F1",
}
_INTERVALS = "In brackets, 95% intervals that take each group, or else each sample, as one observation."
_KEY = "The table key.csv says what each number stands for."


def _cells(rows: pd.DataFrame, measures: Iterable[str]) -> list[str]:
    by_measure = {row.measure: row for row in rows.itertuples()}

    def cell(name: str) -> str:
        if name not in by_measure or np.isnan(by_measure[name].estimate):
            return ""
        row, form = by_measure[name], "+z.1f" if name == "against_leader" else "z.1f"
        value, low, high = (format(100 * end, form) for end in (row.estimate, row.low, row.high))
        is_known = not np.isnan(row.low) and (name != "against_leader" or row.units >= LEAST_UNITS)
        return f"{value} ({low} to {high})" if is_known else value

    return list(map(cell, measures))


def _headers(measures: Sequence[str]) -> list[str]:
    return [_HEADERS.get(name, name) for name in measures]


def _mixed_groups(estimates: pd.DataFrame) -> Iterator[str]:
    units = estimates[estimates.measure == "accuracy"].groupby(["dataset", "level"], sort=False).units.first()
    for (dataset, level), pure in units.items():
        if level == "groups" and (mixed := units[dataset, "samples"] - pure):
            yield f" In {dataset}, {mixed} of {mixed + pure} groups have mixed labels and are left out."


def performance(stored: Stored) -> Table:
    estimates, measures = stored["estimates"], (OVERALL[0], "against_leader", *OVERALL[1:])
    rows = [
        [dataset, features, method_name(method, preset), level, *_cells(measured, measures)]
        for (dataset, features, method, preset, level), measured in estimates.groupby(
            [*METHOD, "level"], sort=False
        )
    ]
    caption = (
        f"Test scores, %, averaged over folds and seeds. {_INTERVALS} The difference is in macro-F1, from "
        "the data set's first method, by a paired bootstrap on the same rows. MCC is Matthews' "
        "correlation, times 100."
    )
    if "groups" in set(estimates.level):
        caption += " A group is classified by the mean of its samples' scores, if they all have one label."
    caption += "".join(_mixed_groups(estimates))
    for row in estimates[estimates.measure == "permutation_p"].itertuples():
        caption += f" Permutation test of {row.dataset}'s first method: p = {row.estimate:.2g}."
    header = [*SET, "method", "of", "macro-F1", "difference", *_headers(OVERALL[1:])]
    return Table("Performance", caption, header, rows, 4)


def class_performance(stored: Stored) -> Table:
    rows = [
        [dataset, label, str(samples), *_cells(measured, OF_A_CLASS)]
        for (dataset, label, samples), measured in stored["class_estimates"].groupby(
            ["dataset", "class", "samples"], sort=False
        )
    ]
    caption = (
        "Each class against all others, %, on the test samples of all folds, for the first method. "
        f"{_INTERVALS}"
    )
    return Table(
        "Performance by class", caption, ["dataset", "class", "samples", *_headers(OF_A_CLASS)], rows, 2
    )


def breakdown(stored: Stored) -> Table:
    names, measures = ["dataset", "column", "value", "samples"], ("macro_f1", "accuracy")
    rows = [
        [*map(str, key), *_cells(measured, measures)]
        for key, measured in stored["strata"].groupby(names, sort=False)
    ]
    caption = (
        "The first method's test scores, %, for each value of the sheet's further columns, and for each "
        f"group. Macro-F1 is over the classes that occur there. {_INTERVALS} One group alone has none. {_KEY}"
    )
    return Table("Performance by site, batch or group", caption, [*names, *_headers(measures)], rows, 3)


def errors(stored: Stored) -> Table:
    rows = [
        [row.dataset, row.sample, row.truth, row.predicted, number(100 * row.probability, 0)]
        for row in stored["mistakes"].itertuples()
    ]
    caption = f"The wrong answers that the first method was surest of, in %. Check their labels first. {_KEY}"
    return Table(
        "Most confident errors", caption, ["dataset", "sample", "truth", "predicted", "probability"], rows, 4
    )
