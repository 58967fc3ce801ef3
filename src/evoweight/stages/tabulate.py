"""Gather every method's scores and every search's log into the report's tables."""

from evoweight.evaluation.results import Result, with_best_standard
from evoweight.evaluation.scores_file import Scores, read_folds
from evoweight.provenance import read_provenance
from evoweight.report import ensemble_tables, paper_tables, records
from evoweight.report.table_files import REPORT, write_csv, write_markdown
from evoweight.report.verdicts import verdicts
from evoweight.search.formula_file import FORMULA
from evoweight.stages.job import Job, run
from evoweight.storage import write_text
from evoweight.weighting.operators import PROTECTION_NOTE

_CAPTIONS = {
    "comparison": paper_tables.COMPARISON_CAPTION,
    "evolved": PROTECTION_NOTE,
    "ensemble_auc": ensemble_tables.AUC_CAPTION,
    "ensemble_wilcoxon": ensemble_tables.WILCOXON_CAPTION,
    "ensemble_holm": ensemble_tables.HOLM_CAPTION,
}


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
    unfinished = settings.get("unfinished", [])
    found = (
        (key["dataset"], text) for key, file in runs + ensembles for text in read_provenance(file)["warnings"]
    )
    warnings = records.warnings([*map(tuple, unfinished), *found])
    partial = "".join(f"PARTIAL REPORT ({dataset}): {note}.\n" for dataset, note in unfinished)
    formulas = records.formulas(results)
    results += [
        Result(key | {"fold": fold}, found)
        for key, file in ensembles
        for fold, (found, _) in read_folds(file).items()
    ]
    scores = records.scores(results)
    comparison, evolved = (
        paper_tables.comparison(scores),
        paper_tables.evolved_formulas(formulas, scores, searches),
    )
    tables = {
        "scores": scores,
        "predictions": records.predictions(results),
        "group_scores": records.group_scores(results),
        "group_predictions": records.group_predictions(results),
        "formulas": formulas,
        "generations": records.generations(searches),
        "fronts": records.fronts(searches),
        "verdicts": verdicts(results, searches),
        "warnings": warnings,
        "comparison": comparison,
        "evolved": evolved,
        "ensemble_auc": ensemble_tables.auc_table(scores),
        "ensemble_wilcoxon": ensemble_tables.wilcoxon_table(scores),
        "ensemble_holm": ensemble_tables.holm_table(scores, settings["control"]),
    }
    for name, table in tables.items():
        write_csv(job.output(name), table)
    for name, caption in _CAPTIONS.items():
        write_markdown(job.output(f"{name}_md"), tables[name], partial + caption)
    sections = [*paper_tables.summary(comparison), *ensemble_tables.summary(scores)]
    sections += ["\n".join(f"warning ({dataset}): {text}" for dataset, text in warnings.to_numpy())]
    sections += ["\n".join(tables["verdicts"].verdict), partial.strip()]
    write_text(job.output("summary"), "\n\n".join(filter(None, sections)) + "\n")
    REPORT.write_json(job.output("provenance"), job.provenance(), {})


if __name__ == "__main__":
    run(main)
