"""What the page opens with: how good a model is, whether to trust it, and which file it is."""

from typing import NamedTuple

import numpy as np

from evoweight.evaluation.bootstrap import LEAST_UNITS
from evoweight.report.contents import COPIES, METHOD
from evoweight.report.outcome_report import report_of
from evoweight.report.stored import Stored, method_name
from evoweight.report.tables.cells import counted


class Answers(NamedTuple):
    dataset: str
    method: str
    score: str
    interval: str
    meaning: str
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
        measured = estimates[(estimates[METHOD] == lead[METHOD]).all(axis=1) & (estimates.level == "samples")]
        measured, size = measured.set_index("measure"), sizes.loc[lead.dataset]
        report = report_of(stored.outcomes[lead.dataset])
        score, meaning = (
            measured.loc[report.lead],
            report.meaning(measured.estimate, counted(lead.units, "test sample")),
        )
        interval = (
            "" if np.isnan(score.low) else f"95% interval {100 * score.low:.1f} to {100 * score.high:.1f}"
        )
        name = method_name(lead.method, lead.preset)
        of_datasets.append(
            Answers(
                lead.dataset,
                name if lead.features in ("auto", "saved") else f"{name} on {lead.features}",
                f"{100 * score.estimate:.1f}%",
                interval,
                meaning,
                list(alarms.alarm[alarms.dataset == lead.dataset]),
                _tested(bool(size.groups), grouped_by.get(lead.dataset, ""), int(score.units)),
                models.get(lead.dataset, ""),
                bool(size.train),
            )
        )
    return of_datasets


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
