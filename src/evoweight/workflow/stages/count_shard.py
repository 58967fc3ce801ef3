"""Encode a shard's samples, in every channel and under every fold's vocabulary at once."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import numpy as np
import xxhash

from evoweight.encoders.channel import Channel, Coder
from evoweight.encoders.features import read_vocabulary
from evoweight.encoders.shards import Earlier, read_descriptors, write_shard
from evoweight.support.threads import thread_map
from evoweight.workflow.staleness import earlier_output
from evoweight.workflow.step import Samples, Step, log


def main(step: Step, channels: dict[str, Channel], samples: Samples) -> None:
    files = {fold: file for fold, (file,) in step.inputs_under("vocabulary").items()}
    vocabularies = {name: [read_vocabulary(file, name) for file in files.values()] for name in channels}
    coder = Coder({name: (channel, vocabularies[name]) for name, channel in channels.items()})
    keys, encoded = step.keys_of(samples, [*files, _digest(vocabularies)]), list[str]()
    given: Iterable[Any] = (source.given for source in samples.sources.values())
    if "descriptors" in step.inputs:
        given = read_descriptors(step.inputs["descriptors"], keys)

    def rows_of(pair: tuple[tuple[str, str], Any]) -> dict[str, list[Any]]:
        (name, key), sample = pair
        if key in earlier:
            return {channel: [earlier.row(key, channel, fold) for fold in files] for channel in channels}
        encoded.append(key)
        log.info("%d of %d samples encoded", len(encoded), len(keys))
        with nullcontext() if "descriptors" in step.inputs else samples.unchanged(name):
            return coder(sample)

    layouts = {name: layout for name, channel in channels.items() if (layout := channel.encoder.layout)}
    with Earlier.at(earlier_output(step)) as earlier:
        rows = thread_map(rows_of, zip(keys.items(), given, strict=True), step.threads)
        write_shard(step.output, step.provenance(), keys, layouts, list(files), rows)


def _digest(state: Any) -> str:
    """A digest of its values, since a vocabulary that is learned again may well be the same."""
    if isinstance(state, np.ndarray):
        return xxhash.xxh3_128_hexdigest(state.tobytes())
    return "".join(map(_digest, state.values() if isinstance(state, dict) else state))
