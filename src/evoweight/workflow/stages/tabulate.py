"""Gather every result into the small tables that the report is made from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.results import Key, Result
from evoweight.evaluation.scores import read_scores
from evoweight.report.evidence import Context
from evoweight.report.gaps import Gaps
from evoweight.report.stored import write_tables
from evoweight.report.tabulation import StudyResults, stored_tables
from evoweight.support.errors import InputError, Notice
from evoweight.support.formats import EXPLANATION, FORMULA
from evoweight.support.storage import read_provenance
from evoweight.workflow import paths
from evoweight.workflow.other_data import keep_report_of_other_datasets
from evoweight.workflow.ownership import write_record
from evoweight.workflow.results_folder import ResultsFolder
from evoweight.workflow.step import Step


def main(
    step: Step,
    facts: dict[str, Any],
    contexts: dict[str, Context],
    hide_samples: bool,
    certain: list[str],
    missing: Sequence[Key] = (),
) -> None:
    """`missing` are the results that failed."""
    tables = stored_tables(_results(step, facts["schemes"], missing), facts, contexts, hide_samples)
    keep_report_of_other_datasets(step.root, set(map(paths.safe_id, contexts)))
    with ResultsFolder(step.root).replacing(step.output, step.output_files):
        write_tables(tables, {name: files[0] for name, files in step.outputs.items()}, certain)
        write_record(step.output, step.output_files, step.provenance() | {"settings": {}}, {})


def _results(step: Step, schemes: Sequence[str], missing: Sequence[Key]) -> StudyResults:
    """Each result says itself what it is of."""
    made = {file: read_provenance(file) for file in step.input_files}
    keys = {file: provenance["settings"]["key"] for file, provenance in made.items()}
    scored = [key for key in missing if key.get("fold") != ALL_ROWS]
    gaps = Gaps(scored, [keys[file] for file in step.inputs["scores"]], schemes)
    scores, formulas, model_seeds = (
        [file for file in step.inputs[name] if gaps.spare(keys[file])]
        for name in ("scores", "formulas", "model_seeds")
    )
    if not scores:
        raise InputError("no result has finished, so there is no report")

    def results_in(files: list[Path]) -> list[Result]:
        return [Result(keys[f] | {"fold": fold}, s) for f in files for fold, s in read_scores(f).items()]

    warnings = [
        (keys[file]["dataset"], Notice(**parts)) for file in scores for parts in made[file]["notices"]
    ]
    for file in step.inputs["transfers"]:
        notices = (Notice(f"in the transfer table, {parts['what']}") for parts in made[file]["own_warnings"])
        warnings += ((keys[file]["dataset"], notice) for notice in notices)
    return StudyResults(
        results_in(scores),
        [made[file] for file in (*scores, *formulas)],
        warnings,
        searches=[(keys[file], FORMULA.read_json(file)) for file in formulas],
        of_models=results_in(model_seeds),
        transfers=results_in(step.inputs["transfers"]),
        learning_curves=results_in(step.inputs["learning_curves"]),
        early_curves=results_in(step.inputs["early_curves"]),
        weight_curves=[
            c for file in step.inputs["explanations"] for c in EXPLANATION.read_state(file, "curves")
        ],
        findings=[
            (keys[f]["dataset"], EXPLANATION.read_state(f, "tables"))
            for f in (*step.inputs["explanations"], *step.inputs["unlabelled"])
        ],
        unlabelled={keys[file]["dataset"]: _answers_in(file) for file in step.inputs["unlabelled"]},
        unfinished=gaps.notes,
    )


def _answers_in(file: Path) -> pd.DataFrame:
    """With the columns of `predict --probabilities`. A class may have the name of another column."""
    headers, columns = zip(*EXPLANATION.read_state(file, "unlabelled"), strict=True)
    rows = (
        [str(cell).lower() if isinstance(cell, bool) else cell for cell in row]
        for row in zip(*columns, strict=True)
    )
    return pd.DataFrame(rows, columns=headers)
