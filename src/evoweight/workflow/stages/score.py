"""Fit any method to the training rows of each of some folds, and score their test rows."""

from dataclasses import replace

import numpy as np

from evoweight.data.splits import Splits
from evoweight.encoders.channel import Channel, features_of
from evoweight.evaluation.metrics import lead_of_truth
from evoweight.evaluation.results import AUTO, BEST, Key
from evoweight.evaluation.scores import Scores, write_scores
from evoweight.methods.familiarity import Familiarity
from evoweight.methods.method import Channels, Method
from evoweight.methods.trust import Trust, calibrated
from evoweight.support.threads import thread_map
from evoweight.workflow.job import Job, Samples, log
from evoweight.workflow.stages.inputs import channels_of, training_of, with_vocabularies


def main(
    job: Job,
    key: Key,
    method: Method,
    folds: list[str],
    keeps_classifier: bool,
    beginnings: Samples | None,
    channels: dict[str, Channel],
) -> None:
    """A key with a `percent` is a point of a curve.

    It trains on that share of the rows, or else on the `beginnings` of the samples, in these `channels`.
    """
    splits, kept = Splits.read(job.input("splits")), {}
    if "percent" in key and not beginnings:
        splits = splits.thinned(int(key["percent"]) / 100)

    def rows_of(fold: str, samples: np.ndarray) -> Channels:
        if not beginnings:
            return channels_of(job, fold, samples)
        sources = (beginnings.sources[name] for name in samples)
        with beginnings.unchanged(*samples):
            return features_of(sources, with_vocabularies(job, channels), job.threads)

    def score(fold: str) -> Scores:
        training = training_of(job, splits, fold, 1 if len(folds) > 1 else job.threads)
        train, test = splits.rows(fold, "train"), splits.rows(fold, "test")
        if beginnings:
            training = replace(training, channels=rows_of(fold, train.samples))
        held = (classifier := method.fit(training)).held_out(training)
        calibration, f1 = calibrated(classifier, training, held)
        is_model = (key["features"], key["method"]) == (AUTO, BEST) and "percent" not in key
        familiarity = Familiarity.learn(classifier, training, held) if is_model else None
        learned = {"rows": len(held), "validation_f1": f1} | classifier.learned
        known = {name: row for name, row in zip(train.samples, held, strict=True) if not np.isnan(row).any()}
        kept.update(classifier.state() if keeps_classifier else {})
        if keeps_classifier and beginnings:
            kept["trust"] = Trust.learn(classifier, training, held, ()).state()
        del training
        classes, added, unfamiliar = classifier.classes, dict[str, np.ndarray](), None
        scores = np.empty((0, len(classes)))
        if len(test.samples):
            scores, added = classifier.itemised(rows := rows_of(fold, test.samples))
            if familiarity and familiarity.has_bar:
                unfamiliar = familiarity.is_unfamiliar(classifier, rows, scores)
        groups = np.full(len(test.samples), "") if test.groups is None else test.groups
        gains = {name: lead_of_truth(test.labels, classes, own) for name, own in added.items()}
        log.info("fold %s is scored", fold)
        texts = (classes, test.samples, groups, test.labels)
        return Scores(scores, *texts, learned, known, calibration(scores), unfamiliar, gains)

    by_fold = dict(zip(folds, thread_map(score, folds, min(job.threads, len(folds))), strict=True))
    write_scores(job.output, job.provenance(), by_fold, classifier=kept)
