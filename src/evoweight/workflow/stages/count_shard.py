"""Encode a shard's samples, under every fold's vocabulary at once."""

from collections.abc import Iterable
from typing import Any

from evoweight.encoders.channel import Channel
from evoweight.encoders.shards import read_descriptors, write_shard
from evoweight.support.formats import VOCABULARY
from evoweight.workflow.job import Job, Samples


def main(job: Job, channel: Channel, samples: Samples) -> None:
    vocabularies = {
        fold: VOCABULARY.read_state(file, "centres")
        for fold, (file,) in job.inputs_under("vocabulary").items()
    }
    given: Iterable[Any] = (source.given for source in samples.sources.values())
    if "descriptors" in job.inputs:
        given = read_descriptors(job.inputs["descriptors"], samples.sources)
    counts = channel.encode(given, list(vocabularies.values()), job.threads)
    folds, layout = dict(zip(vocabularies, counts, strict=True)), channel.encoder.layout
    assert layout
    write_shard(job.output, job.provenance(), list(samples.sources), layout, folds)
