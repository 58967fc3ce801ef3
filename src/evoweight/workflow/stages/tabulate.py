"""Gather every result into the small tables that the report is made from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evoweight.data.splits import ALL_ROWS
from evoweight.evaluation.results import Key, Result, with_best_standard
from evoweight.evaluation.scores import read_scores
from evoweight.report import evidence, outcomes, records
from evoweight.report.alarms import alarms
from evoweight.report.contents import COPIES
from evoweight.report.evidence import Context
from evoweight.report.gaps import Gaps
from evoweight.report.privacy import anonymous
from evoweight.report.saved_models import origins
from evoweight.report.stored import table_of, write_csv
from evoweight.report.verdicts import verdicts
from evoweight.support.errors import InputError
from evoweight.support.formats import EXPLANATION, FORMULA, REPORT
from evoweight.support.storage import read_provenance
from evoweight.workflow import paths
from evoweight.workflow.job import Job


def main(
    job: Job,
    facts: dict[str, Any],
    contexts: dict[str, Context],
    hide_samples: bool,
    missing: Sequence[Key] = (),
) -> None:
    """Each result says itself what it is of. `missing` are those that failed."""
    made = {file: read_provenance(file) for file in job.input_files}
    keys = {file: found["settings"]["key"] for file, found in made.items()}
    gaps = Gaps(
        [key for key in missing if key.get("fold") != ALL_ROWS],
        [keys[file] for file in job.inputs["scores"]],
        facts["schemes"],
    )
    scores, formulas, model_seeds = (
        [f for f in job.inputs[name] if gaps.spare(keys[f])] for name in ("scores", "formulas", "model_seeds")
    )
    if not scores:
        raise InputError("no result has finished, so there is no report")

    def results_in(files: list[Path]) -> list[Result]:
        return [Result(keys[f] | {"fold": fold}, s) for f in files for fold, s in read_scores(f).items()]

    results = with_best_standard(results_in(scores), facts["schemes"])
    of_models = results_in(model_seeds)
    all_searches = [(keys[file], FORMULA.read_json(file)) for file in formulas]
    searches = [(key, search) for key, search in all_searches if key["fold"] != ALL_ROWS]
    of_copies = {
        facts_of_set["dataset"] for facts_of_set in facts["sets"] if facts_of_set.get("grouped_by") == COPIES
    }
    contexts = {
        name: replace(context, groups_are_copies=name in of_copies) for name, context in contexts.items()
    }
    warnings = [(name, text) for name, context in contexts.items() for text in context.doubts]
    warnings += [(keys[file]["dataset"], text) for file in scores for text in made[file]["warnings"]]
    for file in job.inputs["transfers"]:
        warnings += (
            (keys[file]["dataset"], f"in the transfer table, {w}") for w in made[file]["own_warnings"]
        )
    curves = (
        curve for file in job.inputs["explanations"] for curve in EXPLANATION.read_state(file, "curves")
    )
    leading = outcomes.leading(shown := records.shown_of(results))
    tables = records.of_results(results, all_searches, of_models)
    tables |= evidence.of_leaders(results, leading, contexts, facts["schemes"], facts["permutations"])
    tables |= {
        "alarms": alarms(leading, tables["estimates"], contexts),
        "learning_curve": list(evidence.curves(results_in(job.inputs["learning_curves"]), leading, True)),
        "early": list(evidence.curves(results_in(job.inputs["early_curves"]), leading, False)),
        "verdicts": verdicts(results, searches),
        "weights": records.weights(curves),
        "transfers": records.scores(results_in(job.inputs["transfers"])),
        "features": facts["sets"],
        "warnings": list(dict.fromkeys([*gaps.notes, *warnings])),
        "about": [
            *records.about(facts, [made[file] for file in (*scores, *formulas)], gaps.notes, searches),
            *origins([*results, *of_models], all_searches),
        ],
    }
    tables = {name: table_of(name, rows) for name, rows in tables.items()}
    tables |= {f"class_scores/{paths.safe_id(name)}": outcomes.class_scores(shown, name) for name in contexts}
    for name, table in tables.items():
        write_csv(job.outputs[name][0], anonymous(table) if hide_samples else table)
    # warnings.csv has the warnings, and keeps names out of them if asked to.
    REPORT.write_json(job.output, job.provenance() | {"warnings": [], "settings": {}}, {})
