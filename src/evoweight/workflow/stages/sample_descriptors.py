"""Describe a shard's samples. Keep each one's whole vector, and a draw of its local descriptors."""

from typing import Any

import numpy as np

from evoweight.descriptors.descriptor import Described, Descriptor
from evoweight.encoders.sampling import sample_described
from evoweight.encoders.shards import write_descriptors
from evoweight.support.errors import some
from evoweight.support.threads import thread_map
from evoweight.workflow.job import Job, Samples, log


def main(job: Job, descriptor: Descriptor, draw: int, samples: Samples) -> None:
    """Costly descriptors are all kept, unless no encoder wants any."""
    featureless, done = list[str](), list[str]()

    def kept(name: str) -> Described:
        found = descriptor.extract(samples.sources[name].given)
        if not np.any(found.vectors if draw else found.whole) and name not in samples.blank:
            featureless.append(name)
        done.append(name)
        log.info("%d of %d samples", len(done), len(samples.sources))
        if descriptor.costly and draw:
            return found
        return sample_described(found, draw)

    def provenance() -> dict[str, Any]:
        if featureless:
            job.warn(f"too small, short or flat for {descriptor.kind}: {some(sorted(featureless), 20)}")
        return job.provenance()

    write_descriptors(
        job.output, provenance, list(samples.sources), thread_map(kept, samples.sources, job.threads)
    )
