"""Fit any method, and keep it with all that it needs to classify new samples."""

from pathlib import Path
from typing import Any

from evoweight.data.splits import Splits
from evoweight.encoders.channel import Channel
from evoweight.encoders.features import read_vocabulary
from evoweight.evaluation.scores import read_classifier, read_scores
from evoweight.methods.method import Classifier, Method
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
    classifier = (
        _best_of(job.inputs["fitted"], method, fold) if "fitted" in job.inputs else method.fit(training)
    )
    Model(method.kind, classifier, sources, terms, reading).write(job.output, job.provenance())


def _best_of(seeds: list[Path], method: Method, fold: str) -> Classifier:
    """The very classifier that was scored, of the seed that validated best on training rows."""
    found = {file: read_scores(file)[fold] for file in seeds}
    best = max(seeds, key=lambda file: found[file].learned["validation_f1"])
    return method.restored(read_classifier(best, fold), found[best].classes)
