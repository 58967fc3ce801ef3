"""Fit any method, and keep it with all that it needs to classify new samples."""

from typing import Any

from evoweight.data.splits import Splits
from evoweight.encoders.channel import Channel
from evoweight.evaluation.results import EARLY
from evoweight.evaluation.scores import read_classifier
from evoweight.methods.method import Method
from evoweight.methods.model import Model
from evoweight.methods.sharing import shareable_channel, shareable_provenance
from evoweight.methods.trust import Trust
from evoweight.support.storage import read_provenance
from evoweight.workflow.job import Job, Samples
from evoweight.workflow.stages.inputs import scored_classifier, training_of, with_vocabularies


def main(
    job: Job, method: Method, fold: str, channels: dict[str, Channel], reading: dict[str, Any], train: Samples
) -> None:
    splits = Splits.read(job.input("splits"))
    training = training_of(job, splits, fold, job.threads)
    if "fitted" in job.inputs:
        classifier, scores = scored_classifier(job.inputs["fitted"], method, fold)
        held = scores.of(splits.rows(fold, "train").samples)
    else:
        held = (classifier := method.fit(training)).held_out(training)
    terms = [term for features in training.channels.values() for term in features.terms]
    trust = Trust.learn(classifier, training, held, train.contents.values())
    channels = {name: shareable_channel(channel) for name, channel in channels.items()}
    model = Model(method.kind, classifier, with_vocabularies(job, channels), terms, reading, trust=trust)
    early = {
        read_provenance(file)["settings"]["key"]["percent"]: read_classifier(file, fold)
        for file in job.inputs.get(EARLY, ())
    }
    model.write(job.output, shareable_provenance(job.provenance()), early)
