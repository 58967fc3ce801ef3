"""Fit any method to the training rows of each of some folds, and score their test rows."""

import numpy as np

from evoweight.data.splits import Splits
from evoweight.evaluation.metrics import lead_of_truth
from evoweight.evaluation.results import AUTO, BEST, Key
from evoweight.evaluation.scores import Scores, write_scores
from evoweight.methods.familiarity import Familiarity
from evoweight.methods.method import Method
from evoweight.methods.trust import calibrated
from evoweight.support.threads import thread_map
from evoweight.workflow.job import Job, log
from evoweight.workflow.stages.inputs import channels_of, training_of


def main(job: Job, key: Key, method: Method, folds: list[str], keeps_classifier: bool = False) -> None:
    """A key with a `percent` is a point of a learning curve, and trains on that share of the rows."""
    splits, kept = Splits.read(job.input("splits")), {}
    if "percent" in key:
        splits = splits.thinned(int(key["percent"]) / 100)

    def score(fold: str) -> Scores:
        training = training_of(job, splits, fold, 1 if len(folds) > 1 else job.threads)
        classifier, test = method.fit(training), splits.rows(fold, "test")
        held = classifier.held_out(training)
        calibration, f1 = calibrated(classifier, training, held)
        is_model = (key["features"], key["method"]) == (AUTO, BEST) and "percent" not in key
        familiarity = Familiarity.learn(classifier, training, held) if is_model else None
        learned = {"rows": len(held), "validation_f1": f1} | classifier.learned
        named = zip(splits.rows(fold, "train").samples, held, strict=True)
        known = {name: row for name, row in named if not np.isnan(row).any()}
        del training
        kept.update(classifier.state() if keeps_classifier else {})
        scores, classes, added, unfamiliar = (
            np.empty((0, len(classifier.classes))),
            classifier.classes,
            dict[str, np.ndarray](),
            None,
        )
        if len(test.samples):
            scores, added = classifier.itemised(channels := channels_of(job, fold, test.samples))
            unfamiliar = familiarity.is_unfamiliar(classifier, channels, scores) if familiarity else None
        groups = np.full(len(test.samples), "") if test.groups is None else test.groups
        gains = {name: lead_of_truth(test.labels, classes, own) for name, own in added.items()}
        log.info("fold %s is scored", fold)
        rows = (classes, test.samples, groups, test.labels)
        return Scores(scores, *rows, learned, known, calibration(scores), unfamiliar, gains)

    by_fold = dict(zip(folds, thread_map(score, folds, min(job.threads, len(folds))), strict=True))
    write_scores(job.output, job.provenance(), by_fold, at_top=bool(key["fold"]), classifier=kept)
