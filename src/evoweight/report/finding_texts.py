"""The findings in sentences that a person can state."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoweight.evaluation.results import BEST, RULE
from evoweight.report.measures import MEASURES, with_article
from evoweight.report.outcome_report import report_of
from evoweight.report.settings import Names
from evoweight.report.stored import Stored
from evoweight.report.tables.cells import counted, significant
from evoweight.support.errors import listed

LETTERS = "ABCD"
"""They name a rule's indices."""


class Finding(NamedTuple):
    dataset: str
    differences: list[str]
    """The largest of all comes first. Of several classes, each has its largest."""
    rule: str
    likeness: str
    labels: str


def findings(stored: Stored, names: Names | None = None) -> list[Finding]:
    """For each data set that has any."""
    names, scores = names or Names(), stored["scores"]
    found = (
        Finding(
            name,
            list(_differences(stored, name, names)) if RULE in set(rows.method) else [],
            _rule(stored, name, names),
            _likeness(stored.of_dataset("class_distances", name), names),
            " ".join(text for dataset, text in stored.about("labels") if dataset == name),
        )
        for name, rows in scores.groupby(scores.dataset.astype(str), sort=False)
    )
    return [finding for finding in found if any(finding[1:])]


def _differences(stored: Stored, dataset: str, names: Names) -> Iterator[str]:
    rows, is_table = (
        stored.of_dataset("differences", dataset),
        stored.of_dataset("features", dataset).medium.iloc[0] == "table",
    )
    confirmed = rows[rows.confirmed == 1]
    if confirmed.empty:
        reason = "were too few to test" if len(rows) and rows.low.isna().all() else "did not confirm"
        groups = "groups" if stored.of_dataset("features", dataset).groups.iloc[0] else "samples"
        yield (
            f"No difference can be claimed: the test {groups} {reason} any single "
            f"{'column' if is_table else 'measurement'}."
        )
    if rows["class"].nunique() > 1:
        confirmed = confirmed.drop_duplicates("class").sort_values(
            "effect_in_training", key=lambda each: -each.abs()
        )
    yield from (sentence(row, names, is_table) for _, row in confirmed.iterrows())


def sentence(row: Any, names: Names, is_table: bool) -> str:
    """Of a row of the table `differences`."""
    name, is_ratio = row.measurement.replace(" over area of ", " over that of "), row.comparison == "ratio"
    subject = f"the share with {name}" if " = " in name else name if is_table else f"the {name}"
    change, low, high = changes(row)
    own, others = (significant(value, abs(row.own - row.others)) for value in (row.own, row.others))
    unit, interval = f" {row.unit}".rstrip(), f"95% interval {low} to {high}"
    if not row["class"]:
        how = f"is multiplied by {change}" if is_ratio else f"changes by {change}"
        return (
            f"As the label rises by {row.against}, {subject} {how} ({interval}). From the lowest label to "
            f"the highest, it goes from {own} to {others}{unit}."
        )
    rest = names.label(row.against) or "the other classes"
    how = f"{subject} is {change} times that in"
    if is_ratio and row.unit == "px²":
        how = (
            f"{name.removeprefix('area of ')} {'are' if name.endswith('parts') else 'is'} {change} times as "
            "large as in"
        )
    elif not is_ratio:
        how = f"{subject} is {'higher' if row.change > 0 else 'lower'} by {change[1:]} than in"
        interval = "95% interval {} to {}".format(*sorted((low[1:], high[1:]), key=float))
    return (
        f"In {names.label(row['class'])}, {how} {rest} ({interval}; typically {own} against {others}{unit})."
    )


def changes(row: Any) -> list[str]:
    """The change and the ends of its interval, with the digits that tell them from no change."""
    is_ratio = row.comparison == "ratio"
    size = min(np.fmax(abs(row.change - is_ratio), row.high - row.low), row.change if is_ratio else np.inf)
    return [
        ("" if is_ratio or not value >= 0 else "+") + significant(value, size)
        for value in (row.change, row.low, row.high)
    ]


def _rule(stored: Stored, dataset: str, names: Names) -> str:
    indices, estimates = stored.of_dataset("rule_indices", dataset), stored.of_dataset("estimates", dataset)
    report = report_of(stored.outcomes[dataset])
    scores = estimates[estimates.measure == report.lead].drop_duplicates("method").set_index("method")
    leads = scores.estimate
    if indices.empty or not {RULE, BEST, report.floor} <= set(leads.index):
        return ""
    measure, count = MEASURES[report.lead], sum(formula.count('"') // 2 for formula in indices.formula)
    text = (
        f"A rule of {counted(count, 'measured value')} has {with_article(measure)} of "
        f"{measure.shown(leads[RULE])} on the test rows. The model has {measure.shown(leads[BEST])}, and "
        f"{report.floor} {measure.shown(leads[report.floor])}."
    )
    of_rule, of_model = (measure.sign * (leads[name] - leads[report.floor]) for name in (RULE, BEST))
    if not min(measure.sign * (scores.loc[RULE, end] - leads[report.floor]) for end in ("low", "high")) > 0:
        return f"{text} The rule is not clearly better than {report.floor}, so do not quote it."
    if of_model > 0:
        share = f"{of_rule / of_model:.0%}" if of_rule < of_model else "all"
        text += f" So the rule keeps {share} of the model's lead over {report.floor}."
    return text + _threshold(stored, dataset, names, indices)


def _threshold(stored: Stored, dataset: str, names: Names, indices: pd.DataFrame) -> str:
    borders, points = (stored.of_dataset(name, dataset) for name in ("rule_borders", "rule_points"))
    if len(indices) > 1 or len(borders) != 1 or points.label.nunique() != 2:
        return ""
    index, medians = (
        indices.formula.iloc[0].replace('"', ""),
        points.groupby("label").A.median().sort_values(),
    )
    lower, upper = map(names.label, medians.index)
    return (
        f" It answers {upper} where {index} is above {significant(borders.x.iloc[0], np.ptp(medians) / 2)}, "
        f"and otherwise {lower}."
    )


def _likeness(distances: pd.DataFrame, names: Names) -> str:
    if distances.empty:
        return ""
    nearest = distances.loc[distances.distance.idxmin()]
    return f"To the model, {listed(map(names.label, (nearest['class'], nearest.other)))} are the most alike."
