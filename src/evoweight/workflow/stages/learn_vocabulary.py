"""Learn each channel's encoder from the descriptors of one fold's training rows."""

from evoweight.encoders.encoder import Encoder
from evoweight.encoders.features import write_vocabularies
from evoweight.encoders.shards import read_descriptors
from evoweight.workflow.step import Listed, Step


def main(step: Step, encoders: dict[str, Encoder], samples: Listed) -> None:
    vocabularies = {
        name: encoder.learn(
            read_descriptors(step.inputs["descriptors"], set(samples.items), name), step.threads
        )
        for name, encoder in encoders.items()
    }
    write_vocabularies(step.output, step.provenance(), vocabularies)
