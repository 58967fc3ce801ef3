"""What a model needs of a job's inputs to take raw samples."""

from evoweight.descriptors.settings import feature_settings
from evoweight.models.model import Source
from evoweight.stages.job import Job
from evoweight.vocabulary.files import read_vocabulary


def sources_of(job: Job) -> list[Source]:
    vocabularies = iter(job.inputs("vocabulary"))
    return [
        Source(
            feature_settings(given["settings"]),
            read_vocabulary(next(vocabularies))[0] if given["words"] else None,
        )
        for given in job.settings["features"]
    ]
