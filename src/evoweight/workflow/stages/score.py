"""Fit any method to the training rows of each of some folds, and score their test rows."""

from dataclasses import replace

import numpy as np

from evoweight.data.splits import Splits
from evoweight.encoders.channel import Channel, features_of
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import AUTO, BEST, Key
from evoweight.evaluation.scores import Scores, write_scores
from evoweight.methods.familiarity import Familiarity
from evoweight.methods.judging import Judged
from evoweight.methods.method import Channels, Method
from evoweight.methods.trust import Trust
from evoweight.support.threads import thread_map
from evoweight.workflow.stages.inputs import channels_of, training_of, with_vocabularies
from evoweight.workflow.step import Samples, Step, log


def main(
    step: Step,
    key: Key,
    method: Method,
    outcome: Outcome,
    folds: list[str],
    keeps_classifier: bool,
    beginnings: Samples | None,
    channels: dict[str, Channel],
) -> None:
    """A key with a `percent` is a point of a curve.

    It trains on that share of the rows, or else on the `beginnings` of the samples, in these `channels`.
    """
    splits, kept = Splits.read(step.input("splits")), {}
    if "percent" in key and not beginnings:
        splits = splits.thinned(int(key["percent"]) / 100, outcome.strata)

    def rows_of(fold: str, samples: np.ndarray) -> Channels:
        if not beginnings:
            return channels_of(step, fold, samples)
        sources = (beginnings.sources[name] for name in samples)
        with beginnings.unchanged(*samples):
            return features_of(sources, with_vocabularies(step, channels), step.threads)

    def score(fold: str) -> Scores:
        training = training_of(step, splits, fold, 1 if len(folds) > 1 else step.threads, outcome)
        train, test = splits.rows(fold, "train"), splits.rows(fold, "test")
        if beginnings:
            training = replace(training, channels=rows_of(fold, train.samples))
        held = (classifier := method.fit(training)).held_out(training)
        calibration, f1 = outcome.calibration(held, training.targets), training.targets.validation_score(held)
        is_model = (key["features"], key["method"]) == (AUTO, BEST) and "percent" not in key
        familiarity = Familiarity.learn(classifier, training, held) if is_model else None
        known = {name: row for name, row in zip(train.samples, held, strict=True) if not np.isnan(row).any()}
        kept.update(classifier.state() if keeps_classifier else {})
        if keeps_classifier and beginnings:
            kept["trust"] = Trust.learn(classifier, training, held, ()).state()
        del training
        judged = Judged(np.empty((0, len(classifier.classes))), None, {})
        if len(test.samples):
            has_bar = familiarity and familiarity.has_bar
            judged = Judged.by(classifier, familiarity if has_bar else None, rows_of(fold, test.samples))
        log.info("fold %s is scored", fold)
        scores = judged.against(
            test, classifier, outcome, calibration, {"rows": len(held), "validation_f1": f1}
        )
        return replace(scores, held=known)

    by_fold = dict(zip(folds, thread_map(score, folds, min(step.threads, len(folds))), strict=True))
    write_scores(step.output, step.provenance(), by_fold, classifier=kept)
