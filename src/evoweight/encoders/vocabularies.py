"""How the words of several channels are learned, by the workflow and by the estimators alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from evoweight.data.media.kinds import Finding
from evoweight.descriptors.descriptor import Described, Shared
from evoweight.encoders.auto_channels import VOCABULARY_ROWS
from evoweight.encoders.channel import Channel
from evoweight.encoders.sampling import sample_described
from evoweight.support.threads import thread_map


def vocabulary_rows(findings: Sequence[Finding], channels: Mapping[str, Channel]) -> list[int]:
    """The training rows that `auto` learns its words from. They go by content, and not by name or order."""
    is_counted = any(
        layout and not layout.components for layout in (c.encoder.layout for c in channels.values())
    )
    by_content = sorted(range(len(findings)), key=lambda row: findings[row].content or findings[row].digest)
    return sorted(by_content if is_counted else by_content[:VOCABULARY_ROWS])


def with_vocabularies(
    channels: Mapping[str, Channel], samples: Sequence[Any], threads: int
) -> dict[str, tuple[Channel, Any]]:
    words = {
        name: (each.sampler, each.encoder.draw) for name, each in channels.items() if each.encoder.layout
    }

    def draws_of(sample: Any) -> dict[str, Described]:
        shared = Shared()
        return {
            n: sample_described(shared.described(sampler, sample), most)
            for n, (sampler, most) in words.items()
        }

    stream = thread_map(draws_of, samples if words else (), threads)
    # A lone channel pools its draws as they come, so they need not all be held.
    drawn = list(stream) if len(words) > 1 else stream
    return {
        name: (
            channel,
            channel.encoder.learn((draws.pop(name) for draws in drawn), threads) if name in words else None,
        )
        for name, channel in channels.items()
    }
