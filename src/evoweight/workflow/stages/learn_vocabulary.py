"""Learn each channel's encoder from the descriptors of one fold's training rows."""

from evoweight.encoders.encoder import Encoder
from evoweight.encoders.features import write_vocabularies
from evoweight.encoders.shards import read_descriptors
from evoweight.workflow.job import Job, Samples


def main(job: Job, encoders: dict[str, Encoder], train: Samples) -> None:
    vocabularies = {
        name: encoder.learn(read_descriptors(job.inputs["descriptors"], train.sources, name), job.threads)
        for name, encoder in encoders.items()
    }
    write_vocabularies(job.output, job.provenance(), vocabularies)
