"""Fit any method to the training rows of each of some folds, and score their test rows."""

import numpy as np

from evoweight.data.splits import Splits
from evoweight.evaluation.results import Key
from evoweight.evaluation.scores import Scores, write_scores
from evoweight.methods.method import Method
from evoweight.support.threads import thread_map
from evoweight.workflow.job import Job, log
from evoweight.workflow.stages.inputs import channels_of, training_of


def main(job: Job, key: Key, method: Method, folds: list[str], keeps_classifier: bool = False) -> None:
    splits, kept = Splits.read(job.input("splits")), {}

    def score(fold: str) -> Scores:
        training, test = (
            training_of(job, splits, fold, 1 if len(folds) > 1 else job.threads),
            splits.rows(fold, "test"),
        )
        classifier = method.fit(training)
        held = zip(splits.rows(fold, "train").samples, classifier.held_out(training), strict=True)
        known = {name: row for name, row in held if not np.isnan(row).any()}
        del training
        kept.update(classifier.state() if keeps_classifier else {})
        scores = np.empty((0, len(classifier.classes)))
        if len(test.samples):
            scores = classifier.scores(channels_of(job, fold, test.samples))
        groups = np.full(len(test.samples), "") if test.groups is None else test.groups
        log.info("fold %s is scored", fold)
        return Scores(
            scores, classifier.classes, test.samples, groups, test.labels, classifier.learned, known
        )

    by_fold = dict(zip(folds, thread_map(score, folds, min(job.threads, len(folds))), strict=True))
    write_scores(job.output, job.provenance(), by_fold, at_top=bool(key["fold"]), classifier=kept)
