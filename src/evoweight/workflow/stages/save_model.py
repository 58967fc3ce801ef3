"""Fit any method, and keep it with all that it needs to classify new samples."""

from typing import Any

from evoweight.data.splits import Splits
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import read_vocabulary
from evoweight.methods.method import Method
from evoweight.methods.model import Model
from evoweight.workflow.job import Job
from evoweight.workflow.stages.inputs import training_of


def main(job: Job, method: Method, fold: str, channels: dict[str, Channel], reading: dict[str, Any]) -> None:
    training = training_of(job, Splits.read(job.input("splits")), fold, job.threads)
    vocabularies = {
        name: read_vocabulary(file, name) for name, (file,) in job.inputs_under("vocabulary").items()
    }
    sources = {name: (channel, vocabularies.get(name)) for name, channel in channels.items()}
    terms = [term for features in training.channels.values() for term in features.terms]
    Model(method.kind, method.fit(training), sources, terms, reading).write(job.output, job.provenance())
