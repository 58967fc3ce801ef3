"""Learn an encoder from the descriptors of one fold's training rows."""

from evoweight.encoders.encoder import Encoder
from evoweight.encoders.shards import read_descriptors
from evoweight.support.formats import VOCABULARY
from evoweight.workflow.job import Job, Samples


def main(job: Job, encoder: Encoder, train: Samples) -> None:
    vocabulary = encoder.learn(read_descriptors(job.inputs["descriptors"], train.sources), job.threads)
    VOCABULARY.write_states(job.output, job.provenance(), centres=vocabulary)
