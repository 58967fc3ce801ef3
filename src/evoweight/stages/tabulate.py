"""Gather every result into the small tables that the report is made from."""

import json
from collections import defaultdict
from typing import Any

import pandas as pd

from evoweight.evaluation.explanation_files import TRANSFER, read_explanation
from evoweight.evaluation.results import Result, with_best_standard
from evoweight.evaluation.scores_file import Scores, read_folds
from evoweight.provenance import read_provenance
from evoweight.report import methods, outcomes, records
from evoweight.report.contents import REPORT
from evoweight.report.privacy import anonymous
from evoweight.report.stored import chosen_seeds, write_csv
from evoweight.report.verdicts import verdicts
from evoweight.search.formula_file import FORMULA
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    settings = job.settings
    runs = [
        run
        for name in ("baselines", "references", "searches", "fusions")
        for run in zip(settings[name], job.inputs(name), strict=True)
    ]
    ensembles = list(zip(settings["ensembles"], job.inputs("ensembles"), strict=True))
    results = with_best_standard([Result(key, Scores.read(file)) for key, file in runs], settings["standard"])
    searches = list(zip(settings["searches"], map(FORMULA.read_json, job.inputs("formulas")), strict=True))
    formulas = records.formulas(results)
    results += [
        Result(key | {"fold": fold}, found)
        for key, file in ensembles
        for fold, (found, _) in read_folds(file).items()
    ]
    transfers = list(map(TRANSFER.read_json, job.inputs("transfers")))
    made = [(key["dataset"], read_provenance(file)) for key, file in runs + ensembles]
    warnings = [(dataset, text) for dataset, found in made for text in found["warnings"]]
    warnings += [
        (t["rows"][0]["dataset"], f"in the transfer table, {w}") for t in transfers for w in t["warnings"]
    ]
    shown = outcomes.shown_methods(results, chosen_seeds(formulas))
    tables = {
        "scores": records.scores(results),
        "predictions": records.predictions(results),
        "group_scores": records.group_scores(results),
        "group_predictions": records.group_predictions(results),
        "formulas": formulas,
        "searches": records.searches(searches),
        "generations": records.generations(searches),
        "fronts": records.fronts(searches),
        "verdicts": verdicts(results, searches),
        "confusions": outcomes.confusions(shown),
        "roc": outcomes.roc_curves(shown),
        "weights": records.weights(
            c for file in job.inputs("explanations") for c in read_explanation(file, "curves")
        ),
        "transfers": records.transfers(row for found in transfers for row in found["rows"]),
        "features": records.features(settings["study"]["sets"]),
        "warnings": records.warnings([*map(tuple, settings.get("unfinished", [])), *warnings]),
        "about": _about(job, [found for _, found in made] + [search["provenance"] for _, search in searches]),
    }
    for name, table in tables.items():
        write_csv(job.output(name), anonymous(table) if settings["hide_samples"] else table)
    # warnings.csv has the warnings, and keeps names out of them if asked to.
    REPORT.write_json(job.output("provenance"), job.provenance() | {"warnings": [], "settings": {}}, {})


def _about(job: Job, made: list[dict[str, Any]]) -> pd.DataFrame:
    study, seen = job.settings["study"], defaultdict(set)
    for found in made:
        seen["code", found["stage"]].add(found["code"])
        for library, version in found["versions"].items():
            seen["versions", library].add(version)
    rows: list[tuple[str, ...]] = [
        ("methods", "", methods.paragraph(study)),
        ("report", "control", job.settings["control"]),
    ]
    rows += [("unfinished", *note) for note in job.settings.get("unfinished", [])]
    rows += [(*key, ", ".join(sorted(values))) for key, values in seen.items()]
    rows += [("settings", name, json.dumps(study[name])) for name in ("weighting", "scoring")]
    for found in study["sets"]:
        own = json.dumps({key: found[key] for key in ("settings", "searches", "ensembles") if found[key]})
        rows += [
            ("settings", f"{found['dataset']}, {found['features']}", own),
            ("data", found["dataset"], found["digest"]),
        ]
    return pd.DataFrame(list(dict.fromkeys(rows)), columns=["topic", "item", "text"])


if __name__ == "__main__":
    run(main)
