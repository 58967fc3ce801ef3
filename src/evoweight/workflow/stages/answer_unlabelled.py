"""Predict the samples that have no label, and choose those that are most worth one."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from evoweight.data.covariates import Cell
from evoweight.data.settings import DataFile
from evoweight.data.units import numbered_units
from evoweight.evaluation.bags import means_by
from evoweight.evaluation.results import Key
from evoweight.findings.labels import most_instructive
from evoweight.methods.model_file import load_model
from evoweight.methods.new_inputs import Inputs
from evoweight.methods.prediction import answers
from evoweight.report import pictures
from evoweight.support.formats import EXPLANATION
from evoweight.workflow.stages.data_file import imported_rows
from evoweight.workflow.step import Listed, Samples, Step


def main(
    step: Step, key: Key, samples: Samples, file: DataFile | None, about: Listed, allow: list[str]
) -> None:
    """`about` has each sample's group, its covariates, and whether it would train if it had a label."""
    model, names = load_model(step.input("model"), step.threads, allow=allow), list(samples.sources)
    groups, covariates, would_train = zip(*about.items, strict=True)
    columns: dict[str, list[Cell]] = {
        header: [cells[header] for cells in covariates] for header in covariates[0]
    }
    given: Any = (
        imported_rows(file, names).values if file else [each.given for each in samples.sources.values()]
    )
    inputs = Inputs(names, given, columns or None, list(groups) if model.design.by_group else None)
    units, firsts = numbered_units(inputs.groups or names)

    def coordinates_of(places: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(np.isin(units, wanted := offered[places]))
        values = model.transform(given[rows] if file else [given[row] for row in rows])
        return means_by(np.searchsorted(np.sort(wanted), units[rows]), values)[np.argsort(np.argsort(wanted))]

    with nullcontext() if file else samples.unchanged():
        judged = model.judged(given, inputs.covariates, inputs.groups)
        offered = np.flatnonzero(np.array(would_train)[firsts])
        chosen = (
            firsts[offered[most_instructive(judged.scores[offered], coordinates_of)]] if len(offered) else []
        )
        shown = (
            {"to_label": pictures.numbered([given[row] for row in chosen], model.descriptor)}
            if model.takes_images
            else {}
        )
    predicted = [
        (header, column.tolist()) for header, column in answers(model, inputs, judged, probabilities=True)
    ]
    sheet = [[number, (inputs.groups or names)[row], ""] for number, row in enumerate(chosen, 1)]
    EXPLANATION.write_states(
        step.output,
        step.provenance(),
        unlabelled=tuple(predicted),
        tables={"to_label": tuple(sheet)},
        **shown,
    )
