"""Train on a fold's training rows with one formula, standard or evolved, and score its test rows."""

import numpy as np

from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import WeightedSvm, fit_weighted_svm
from evoweight.evaluation.scores_file import Scores
from evoweight.parallel import usable_threads
from evoweight.search.formula_file import FORMULA
from evoweight.stages.job import Job, run
from evoweight.vocabulary.counts_file import read_counts
from evoweight.weighting.term_weighting import TermWeighting


def _train(job: Job) -> WeightedSvm:
    formula = job.settings.get("formula") or FORMULA.read_json(job.input("formula"))["formula"]
    train = read_counts(job.input("counts"), "train")
    weighting = TermWeighting(formula, layout=train.layout, **job.settings["weighting"])
    scoring = ScoringSettings.parse(job.settings["scoring"])
    return fit_weighted_svm(
        weighting, train.counts, train.labels, train.groups, scoring, usable_threads(job.threads)
    )


def main(job: Job) -> None:
    svm = _train(job)
    test = read_counts(job.input("counts"), "test")
    groups = np.full(len(test.samples), "") if test.groups is None else test.groups
    scores = Scores(svm.scores(test.counts), svm.classes, test.samples, groups, test.labels, svm.learned)
    scores.write(job.output("scores"), job.provenance())


if __name__ == "__main__":
    run(main)
