"""The tables of a clinical or biological paper: measures with their intervals, overall and in parts."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from evoweight.evaluation.bootstrap import LEAST_UNITS
from evoweight.evaluation.intervals import OF_A_CLASS
from evoweight.report.contents import METHOD, OF_A_DECISION
from evoweight.report.measures import MEASURES, Measure
from evoweight.report.outcome_report import OutcomeReport, report_of
from evoweight.report.stored import SET, Stored, method_name
from evoweight.report.tables.cells import Prose, Table, number

_INTERVALS = "In brackets, 95% intervals that take each group, or else each sample, as one observation."
_TOLD = {
    "mcc": "MCC is Matthews' correlation, times 100.",
    "kappa": "Kappa has quadratic weights.",
    "mae": (
        "MAE is the mean absolute error and RMSE the root of the mean square error, in the unit of the "
        "labels."
    ),
    "coverage": "Coverage is the share of true values within the predictions' 90% intervals.",
}
_KEY = "The table key.csv says what each number stands for."


def _cell(measure: Measure, value: float, low: float, high: float, like: float, signed: bool = False) -> str:
    if np.isnan(value):
        return ""
    return measure.text(value, signed, like) + (
        "" if np.isnan(low) else f" ({measure.span(low, high, like, signed)})"
    )


def _cells(rows: pd.DataFrame, measures: Iterable[str]) -> list[str]:
    cells = {
        r.measure: _cell(MEASURES[r.measure], r.estimate, r.low, r.high, r.estimate)
        for r in rows.itertuples()
    }
    return [cells.get(name, "") for name in measures]


def _difference(rows: pd.DataFrame, lead: str) -> str:
    for row in rows[rows.measure == "against_leader"].itertuples():
        low, like = row.low if row.units >= LEAST_UNITS else np.nan, rows.estimate[rows.measure == lead].max()
        return _cell(MEASURES[lead], row.estimate, low, row.high, like, signed=True)
    return ""


def _headers(measures: Sequence[str]) -> list[str]:
    return [MEASURES[name].title for name in measures]


def _reports(stored: Stored) -> list[OutcomeReport]:
    """Those of the study's outcomes. Plain classes come first, so that their columns keep their places."""
    outcomes = [stored.outcomes[name] for name in stored["scores"].dataset.unique()]
    return list(dict.fromkeys(report_of(outcome) for outcome in sorted(outcomes, key=lambda each: each.kind)))


def _mixed_groups(estimates: pd.DataFrame) -> Iterator[str]:
    for dataset, rows in estimates.groupby("dataset", sort=False):
        units = rows.groupby("level").units.first()
        if len(units) > 1 and (mixed := units["samples"] - units["groups"]):
            yield f" In {dataset}, {mixed} of {units['samples']} groups have mixed labels and are left out."


def performance(stored: Stored) -> Table:
    estimates, reports, outcomes = stored["estimates"], _reports(stored), stored.outcomes
    measures, leads = (
        list(dict.fromkeys(n for report in reports for n in report.shown)),
        [r.lead for r in reports],
    )
    header, rows = [*SET, "method", "of"], []
    for name in measures:
        title = MEASURES[name].title
        header += [title, "difference" if name == leads[0] else f"difference in {title}"][
            : 1 + (name in leads)
        ]
    for (dataset, features, method, preset, level), measured in estimates.groupby(
        [*METHOD, "level"], sort=False
    ):
        rows.append([dataset, features, method_name(method, preset), level])
        for name, cell in zip(measures, _cells(measured, measures), strict=True):
            difference = _difference(measured, name) if name == report_of(outcomes[dataset]).lead else ""
            rows[-1] += [cell, difference][: 1 + (name in leads)]
    caption = (
        f"Test scores, averaged over folds and seeds. Shares are in %. {_INTERVALS} The difference is in the "
        "measure before it, from the data set's first method, by a paired bootstrap on the same rows."
    )
    caption += "".join(f" {_TOLD[name]}" for name in measures if name in _TOLD)
    if (estimates.groupby("dataset")["level"].nunique() > 1).any():
        caption += " A group is judged by the mean of its samples' scores, if they all have one label."
    caption += "".join(_mixed_groups(estimates))
    for row in estimates[estimates.measure == "permutation_p"].itertuples():
        caption += f" Permutation test of {row.dataset}'s first method: p = {row.estimate:.2g}."
    return Table("Performance", caption, header, rows, 4)


def decision(stored: Stored) -> Table:
    rows = [
        [
            *(
                point.dataset,
                Prose(", ".join(point.positive.splitlines())),
                str(point.positives),
                str(point.negatives),
            ),
            "" if np.isnan(point.threshold) else f"{point.threshold:.3g}",
            *(
                _cell(MEASURES[n], point[n], point[f"{n}_low"], point[f"{n}_high"], point[n])
                for n in OF_A_DECISION
            ),
        ]
        for _, point in stored["operating_point"].iterrows()
    ]
    caption = (
        "What the threshold reaches on the test rows of all folds, %. It is a probability of being "
        "positive, and was set on held-out training rows. Each fold has its own, and that of the saved "
        "model is shown. PPV and NPV are the shares of positive and of negative calls that are right; they "
        f"depend on how common positives are. {_INTERVALS}"
    )
    header = ["dataset", "positive", "positives", "negatives", "threshold", *_headers(OF_A_DECISION)]
    return Table("The decision", caption, header, rows, 2)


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
    names = ["dataset", "column", "value", "samples"]
    measures = list(dict.fromkeys(name for report in _reports(stored) for name in report.of_strata))
    rows = [
        [*map(str, key), *_cells(measured, measures)]
        for key, measured in stored["strata"].groupby(names, sort=False)
    ]
    caption = (
        "The first method's test scores for each value of the sheet's further columns, and for each group. "
        f"Shares are in %. {'Macro-F1 is over the classes that occur there. ' * ('macro_f1' in measures)}"
        f"{_INTERVALS} One group alone has none. {_KEY}"
    )
    return Table("Performance by site, batch or group", caption, [*names, *_headers(measures)], rows, 3)


def errors(stored: Stored) -> Table:
    rows = [
        [row.dataset, row.sample, row.truth, row.predicted, number(100 * row.probability, 0)]
        for row in stored["mistakes"].itertuples()
    ]
    caption = (
        "The first method's worst answers: the wrong classes that it was surest of, in %, or the numbers "
        f"that were furthest off. Check their labels first. {_KEY}"
    )
    return Table("Worst errors", caption, ["dataset", "sample", "truth", "predicted", "probability"], rows, 4)
