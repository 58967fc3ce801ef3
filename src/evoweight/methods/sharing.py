"""What a model that is saved says of its origin. It may be passed on, so it names no sample and no folder."""

from evoweight.descriptors.deep import Deep
from evoweight.encoders.channel import Channel
from evoweight.support.storage import Provenance

_SHAREABLE = ("id", "stage", "wildcards", "code", "recipe", "inputs", "versions")


def shareable_provenance(provenance: Provenance) -> Provenance:
    """Warnings name samples and files, and settings hold paths. The report has both."""
    return {key: provenance[key] for key in _SHAREABLE} | {
        "warnings": [],
        "own_warnings": [],
    }


def shareable_channel(channel: Channel) -> Channel:
    if not isinstance(channel.descriptor, Deep):
        return channel
    return Channel(descriptor=channel.descriptor.without_paths(), encoder=channel.encoder)
