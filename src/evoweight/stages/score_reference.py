"""Score a fold's test rows by the method without words that this kind of feature is compared with."""

import numpy as np

from evoweight.classifiers.references import AsGiven, nearest_neighbour_scores
from evoweight.classifiers.settings import ScoringSettings
from evoweight.classifiers.weighted_svm import fit_weighted_svm
from evoweight.descriptors.kept_file import read_wholes
from evoweight.descriptors.settings import NEAREST_NEIGHBOUR
from evoweight.evaluation.scores_file import Scores
from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    splits, fold = Splits.read(job.input("splits")), job.settings["fold"]
    labels, groups = splits.training_labels(fold)
    train, test = (
        read_wholes(job.inputs("descriptors"), splits.of(fold, side, splits.samples))
        for side in ("train", "test")
    )
    if job.settings["method"] == NEAREST_NEIGHBOUR:
        scores, learned = nearest_neighbour_scores(train, labels, test), {}
    else:
        scoring = ScoringSettings.parse(job.settings["scoring"])
        svm = fit_weighted_svm(AsGiven(), np.vstack(train), labels, groups, scoring)
        scores, learned = svm.scores(np.vstack(test)), svm.learned
    Scores(scores, np.unique(labels), *splits.test_rows(fold), learned).write(
        job.output("scores"), job.provenance()
    )


if __name__ == "__main__":
    run(main)
