"""Train one SVM on all of a data set's kinds of feature, and score a fold's test rows."""

from evoweight.evaluation.scores_file import Scores
from evoweight.samples.splits_file import Splits
from evoweight.stages.fusing import joined, parts_of, train_fusion
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    splits, fold = Splits.read(job.input("splits")), job.settings["fold"]
    svm = train_fusion(job, splits)
    scores = svm.scores(joined(parts_of(job, splits, "test")))
    Scores(scores, svm.classes, *splits.test_rows(fold), svm.learned).write(
        job.output("scores"), job.provenance()
    )


if __name__ == "__main__":
    run(main)
