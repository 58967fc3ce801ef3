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
        stored = channels_of(step, fold, samples)
        if not beginnings:
            return stored
        sources = (beginnings.sources[name] for name in samples)
        with beginnings.unchanged(*samples):
            return features_of(sources, with_vocabularies(step, channels), step.threads) | stored

    def score(fold: str) -> Scores:
        training = training_of(step, splits, fold, 1 if len(folds) > 1 else step.threads, outcome)
        if beginnings:
            training = replace(training, channels=rows_of(fold, splits.rows(fold, "train").samples))
        if "passed" in step.inputs:
            from evoweight.workflow.stages.passes import solved_by_passes  # Slow to import.

            training = replace(training, solved=solved_by_passes(step, key["method"]))
        held, targets = (classifier := method.fit(training)).held_out(training), training.by_unit.targets
        calibration = outcome.calibration(held, targets, training.columns)
        learned = {"rows": len(held), "validation_f1": targets.validation_score(held)}
        is_model = (key["features"], key["method"]) == (AUTO, BEST) and "percent" not in key
        familiarity = Familiarity.learn(classifier, training, held) if is_model else Familiarity()
        kept.update(classifier.state() if keeps_classifier else {})
        if keeps_classifier and beginnings:
            kept["trust"] = Trust.learn(classifier, training, held, ()).state()
        del training
        judged, samples = (
            Judged(np.empty((0, len(classifier.classes))), None, {}),
            splits.rows(fold, "test").samples,
        )
        if len(samples):
            judge, units = familiarity if familiarity.has_bar else None, splits.units_of(fold, "test")
            judged = Judged.by(classifier, judge, outcome, [rows_of(fold, samples)], units)
        log.info("fold %s is scored", fold)
        train, test = (splits.by_unit().rows(fold, side) for side in ("train", "test"))
        known = {name: row for name, row in zip(train.samples, held, strict=True) if not np.isnan(row).any()}
        return replace(judged.against(test, samples, classifier, outcome, calibration, learned), held=known)

    by_fold = dict(zip(folds, thread_map(score, folds, min(step.threads, len(folds))), strict=True))
    write_scores(step.output, step.provenance(), by_fold, classifier=kept)
