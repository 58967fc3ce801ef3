"""Gather every method's scores and every search's log into the report's tables."""

from evoweight.evaluation.results import Result, with_best_standard
from evoweight.evaluation.scores_file import Scores
from evoweight.report import paper_tables, records
from evoweight.report.table_files import REPORT, write_csv, write_markdown
from evoweight.report.verdicts import verdicts
from evoweight.search.formula_file import FORMULA
from evoweight.stages.job import Job, run
from evoweight.storage import read_provenance, write_text
from evoweight.weighting.operators import PROTECTION_NOTE


def main(job: Job) -> None:
    settings = job.settings
    runs = list(
        zip(
            settings["baselines"] + settings["searches"],
            job.inputs("baselines") + job.inputs("evolved"),
            strict=True,
        )
    )
    results = with_best_standard([Result(key, Scores.read(file)) for key, file in runs], settings["standard"])
    searches = list(zip(settings["searches"], map(FORMULA.read_json, job.inputs("formulas")), strict=True))
    warnings = records.warnings((key, read_provenance(file)["warnings"]) for key, file in runs)
    scores, formulas = records.scores(results), records.formulas(results)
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
    }
    for name, table in tables.items():
        write_csv(job.output(name), table)
    write_markdown(job.output("comparison_md"), comparison, paper_tables.COMPARISON_CAPTION)
    write_markdown(job.output("evolved_md"), evolved, PROTECTION_NOTE)
    write_text(job.output("summary"), paper_tables.summary(comparison, tables["verdicts"], warnings))
    REPORT.write_json(job.output("provenance"), job.provenance(), {})


if __name__ == "__main__":
    run(main)
