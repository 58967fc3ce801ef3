"""Describe a shard's samples. Keep each one's whole vector, and a draw of its local descriptors."""

from collections import defaultdict
from typing import Any

import numpy as np

from evoweight.descriptors.descriptor import Described, Descriptor, Shared
from evoweight.encoders.sampling import drawn_for_words
from evoweight.encoders.shards import Earlier, write_descriptors
from evoweight.support.errors import Notice, some
from evoweight.support.threads import thread_map
from evoweight.workflow.staleness import earlier_output
from evoweight.workflow.step import Samples, Step, log


def main(step: Step, descriptors: dict[str, Descriptor], draws: dict[str, int], samples: Samples) -> None:
    """Both are by channel. Costly descriptors are all kept, unless no encoder wants any."""
    keys, featureless, described = step.keys_of(samples), defaultdict[str, set[str]](set), list[str]()

    def kept(name: str) -> dict[str, Described]:
        if keys[name] in earlier:
            return {channel: earlier.described(keys[name], channel) for channel in descriptors}
        with samples.unchanged(name):
            return describe(name)

    def describe(name: str) -> dict[str, Described]:
        shared, channels = Shared(), dict.fromkeys(descriptors, Described())
        for channel, descriptor in descriptors.items():
            if (draw := draws[channel]) and name in samples.without_words:
                continue
            description = shared.described(descriptor, given := samples.sources[name].given)
            if not np.any(description.vectors if draw else description.whole) and name not in samples.blank:
                featureless[descriptor.kind].add(name)
            channels[channel] = (
                description
                if descriptor.costly and draw
                else drawn_for_words(shared, descriptor, given, draw)
            )
        described.append(name)
        log.info("%d of %d samples described", len(described), len(keys))
        return channels

    def provenance() -> dict[str, Any]:
        for kind, names in sorted(featureless.items()):
            step.warn(Notice(f"too small, short or flat for {kind}", some(sorted(names), 20)))
        return step.provenance()

    with Earlier.at(earlier_output(step)) as earlier:
        write_descriptors(step.output, provenance, keys, thread_map(kept, keys, step.threads))
