"""What the page opens with: how good a model is, whether to trust it, and which file it is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evoweight.evaluation.bootstrap import LEAST_UNITS
from evoweight.evaluation.results import COLUMNS_ONLY
from evoweight.report.contents import COPIES, METHOD
from evoweight.report.decisions import decision_text
from evoweight.report.measures import MEASURES, Measure, with_article
from evoweight.report.outcome_report import report_of
from evoweight.report.stored import Stored, method_name
from evoweight.report.tables.cells import counted

_MEDIA = {
    "images": "images",
    "volumes": "volumes",
    "series": "series",
    "audio": "sounds",
    "table": "other columns",
}


class Answers(NamedTuple):
    dataset: str
    method: str
    measure: str
    score: str
    interval: str
    meaning: str
    findings: list[tuple[str, str]]
    """Further questions that the data set asks, with their answers."""
    alarms: list[str]
    tested: str
    model: str
    """Its file, or nothing if none is saved."""
    is_made_here: bool
    """Otherwise the model was only evaluated, and lies elsewhere."""


def answers(stored: Stored) -> list[Answers]:
    """The answers for each data set. Tables of version 0.1.0 give none."""
    estimates, alarms, models = stored["estimates"], stored["alarms"], dict(stored.about("model"))
    grouped_by = dict(stored.about("groups"))
    sizes, of_datasets = stored["features"].groupby("dataset").first(), []
    for _, lead in estimates[estimates.measure == "chance"].iterrows():
        measured = estimates[
            (estimates[METHOD] == lead[METHOD]).all(axis=1) & (estimates.level == lead.level)
        ]
        measured, size = measured.set_index("measure"), sizes.loc[lead.dataset]
        report = report_of(stored.outcomes[lead.dataset])
        score, measure = measured.loc[report.lead], MEASURES[report.lead]
        meaning = report.meaning(
            measured.estimate, counted(lead.units, f"test {lead.level.removesuffix('s')}")
        )
        interval = (
            ""
            if np.isnan(score.low)
            else f"95% interval {measure.span(score.low, score.high, score.estimate)}"
        )
        name = method_name(lead.method, lead.preset)
        of_datasets.append(
            Answers(
                lead.dataset,
                name if lead.features in ("auto", "saved") else f"{name} on {lead.features}",
                measure.title,
                measure.shown(score.estimate),
                interval,
                meaning,
                list(_findings(stored, lead.dataset, measure, score.estimate)),
                list(alarms.alarm[alarms.dataset == lead.dataset]),
                _tested(bool(size.groups), grouped_by.get(lead.dataset, ""), int(score.units)),
                models.get(lead.dataset, ""),
                bool(size.train),
            )
        )
    return of_datasets


def _findings(stored: Stored, dataset: str, measure: Measure, score: float) -> Iterator[tuple[str, str]]:
    points, estimates = stored["operating_point"], stored["estimates"]
    for _, point in points[points.dataset == dataset].iterrows():
        yield "What does the decision reach?", decision_text(point)
    rival = estimates[
        (estimates.dataset == dataset) & (estimates.method == COLUMNS_ONLY) & (estimates.features != "")
    ]
    for row in rival[rival.measure == "against_leader"].itertuples():
        is_clear = row.low * row.high > 0 and row.units >= LEAST_UNITS
        answer = (
            "No clear difference"
            if not is_clear
            else "A clear gain"
            if measure.sign * row.estimate < 0
            else "A clear loss"
        )
        interval = f" (95% interval {measure.span(-row.low, -row.high, score, True)})" * bool(
            row.units >= LEAST_UNITS
        )
        medium = stored["features"].set_index("dataset").medium[[dataset]].iloc[0]
        yield (
            f"What do the {_MEDIA.get(medium, 'samples')} add to the covariates?",
            f"{answer}. The covariates alone ({COLUMNS_ONLY}) have {with_article(measure)} of "
            f"{measure.shown(score + row.estimate)}. The model differs from that by "
            f"{measure.text(-row.estimate, True, score)}{interval}.",
        )
    yield from (("How does it answer?", text) for name, text in stored.about("choices") if name == dataset)


def _tested(has_groups: bool, grouped_by: str, units: int) -> str:
    if not has_groups or grouped_by == COPIES:
        copies = " apart from copies, which count as one" * has_groups
        return (
            f"Samples were taken to be independent{copies}. If several share a patient, a slide or a "
            "session, the score may be too high."
        )
    source = f", made by {grouped_by}" * bool(grouped_by)
    few = " That is too few to say how it will do on the next one." if units < LEAST_UNITS else ""
    return f"It was tested on {counted(units, 'whole group')}{source}.{few}"
