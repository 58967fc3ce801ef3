"""Train one member on each fold, and keep its scores for every ensemble that wants them."""

import numpy as np

from evoweight.descriptors.columns_file import read_columns
from evoweight.ensembles.encoding import Encoder
from evoweight.ensembles.training import calibration_scores, new_member
from evoweight.evaluation.scores_file import Scores, write_folds
from evoweight.parallel import thread_map, usable_threads
from evoweight.samples.splits_file import Splits
from evoweight.stages.job import Job, log, run


def main(job: Job) -> None:
    splits, settings = Splits.read(job.input("splits")), job.settings

    def train(fold: str) -> tuple[Scores, np.ndarray]:
        # Reduced words are learned, so each fold has its own.
        files = job.inputs("columns") or [job.inputs("reduced")[splits.scored_folds.index(fold)]]
        labels, groups = splits.training_labels(fold)
        names, classes = np.unique(labels, return_inverse=True)
        raw = read_columns(files, splits.of(fold, "train", splits.samples))
        encoder = Encoder.learn(raw)
        X = encoder(raw)
        member = new_member(settings["member"], settings["parameters"]).fit(X, classes, groups)
        test = splits.test_rows(fold)
        scores = Scores(member.class_scores(encoder(read_columns(files, test[0]))), names, *test, {})
        held = calibration_scores(member, X, classes, groups)
        log.info("fold %s is trained", fold)
        return scores, held

    trained = thread_map(train, splits.scored_folds, usable_threads(job.threads))
    by_fold = dict(zip(splits.scored_folds, trained, strict=True))
    write_folds(job.output("scores"), job.provenance(), by_fold)


if __name__ == "__main__":
    run(main)
