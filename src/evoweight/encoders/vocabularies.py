"""How the words of several channels are learned, by the workflow and by the estimators alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from evoweight.data.media.kinds import Finding
from evoweight.descriptors.descriptor import Described, Shared
from evoweight.encoders.channel import Channel
from evoweight.encoders.sampling import drawn_for_words
from evoweight.encoders.words import WordEncoder
from evoweight.support.threads import thread_map

_MOST_ROWS = 3000
"""More would add nothing to a vocabulary."""


def vocabulary_rows(findings: Sequence[Finding], channels: Mapping[str, Channel]) -> list[int]:
    """The training rows that `auto` learns its words from. They go by content, and not by name or order."""
    most = max((_rows_needed(each, len(findings)) for each in channels.values()), default=0)
    by_content = sorted(range(len(findings)), key=lambda row: findings[row].content or findings[row].digest)
    return sorted(by_content[:most])


def _rows_needed(channel: Channel, count: int) -> int:
    encoder = channel.encoder
    if not isinstance(encoder, WordEncoder):
        return 0
    if not encoder.layout.components:
        return count
    enough = -(-encoder.vocabulary_sample // encoder.draw) if channel.descriptor.is_dense else count
    return min(enough, _MOST_ROWS)


def with_vocabularies(
    channels: Mapping[str, Channel], samples: Sequence[Any], threads: int
) -> dict[str, tuple[Channel, Any]]:
    words = {
        name: (each.sampler, each.encoder.draw) for name, each in channels.items() if each.encoder.layout
    }

    def draws_of(sample: Any) -> dict[str, Described]:
        shared = Shared()
        return {n: drawn_for_words(shared, sampler, sample, most) for n, (sampler, most) in words.items()}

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
