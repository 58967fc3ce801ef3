"""Score one data set's evolved formula on every fold of another."""

from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import fit_weighted_svm
from evoweight.evaluation.explanation_files import TRANSFER
from evoweight.evaluation.scores_file import best_learned
from evoweight.metrics import measure
from evoweight.parallel import usable_threads
from evoweight.stages.job import Job, run
from evoweight.vocabulary.counts_file import read_counts
from evoweight.weighting.term_weighting import TermWeighting


def main(job: Job) -> None:
    settings, formula, rows = job.settings, best_learned(job.inputs("rivals"))["formula"], []
    scoring, threads = ScoringSettings.parse(settings["scoring"]), usable_threads(job.threads)
    for fold, file in enumerate(job.inputs("counts")):
        train = read_counts(file, "train")
        weighting = TermWeighting(formula, layout=train.layout, **settings["weighting"])
        svm = fit_weighted_svm(weighting, train.counts, train.labels, train.groups, scoring, threads)
        test = read_counts(file, "test")
        measured = measure(test.labels, svm.classes, svm.scores(test.counts))
        rows.append(settings["names"] | {"fold": str(fold), "macro_f1": measured["macro_f1"]})
    # Its own warnings only: those that it inherits are of two data sets, and reach the report anyway.
    TRANSFER.write_json(job.output("transfer"), job.provenance(), {"rows": rows, "warnings": job.warnings})


if __name__ == "__main__":
    run(main)
