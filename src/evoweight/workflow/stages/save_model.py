"""Fit any method, and keep it with all that it needs to answer for new samples."""

from typing import Any

from evoweight.data.covariates import Design
from evoweight.data.splits import Splits
from evoweight.encoders.channel import Channel
from evoweight.evaluation.outcome import Outcome
from evoweight.evaluation.results import EARLY
from evoweight.evaluation.scores import read_classifier
from evoweight.methods.method import Method
from evoweight.methods.model import Model
from evoweight.methods.model_file import write_model
from evoweight.methods.sharing import shareable_provenance
from evoweight.support.storage import read_provenance
from evoweight.workflow.stages.inputs import scored_classifier, training_of, with_vocabularies
from evoweight.workflow.step import Listed, Step


def main(
    step: Step,
    method: Method,
    outcome: Outcome,
    fold: str,
    channels: dict[str, Channel],
    reading: dict[str, Any],
    digests: Listed,
    design: Design,
) -> None:
    """`digests` are those of the training samples."""
    splits = Splits.read(step.input("splits"))
    training = training_of(step, splits, fold, step.threads, outcome)
    if "fitted" in step.inputs:
        classifier, scores = scored_classifier(step.inputs["fitted"], method, fold)
        held = scores.of(splits.by_unit().rows(fold, "train").samples)
    else:
        held = (classifier := method.fit(training)).held_out(training)
    sources = with_vocabularies(step, channels)
    model = Model.trained(method.kind, classifier, training, held, sources, reading, digests.items, design)
    early = {
        read_provenance(file)["settings"]["key"]["percent"]: read_classifier(file, fold)
        for file in step.inputs[EARLY]
    }
    write_model(model, step.output, shareable_provenance(step.provenance()), early)
