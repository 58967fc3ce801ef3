"""The channels that `auto` describes samples by. They follow from what the check saw in the training rows."""

import re
from collections.abc import Mapping
from typing import Any

from evoweight.data.media.kinds import Finding, ImageSettings
from evoweight.encoders.channel import Channel
from evoweight.encoders.scales import Scales
from evoweight.encoders.sequence_channels import sequence_channels
from evoweight.encoders.volume_channels import volume_channels
from evoweight.support.errors import InputError, some

HISTOGRAM, MEASUREMENTS, SIZE = "histogram", "measurements", "size"
IMAGE_CHANNELS = (
    *("sift", "sift-places", "sift-turned", "sift-wide", "colour-turned", "curves", "unusual"),
    *("spots", MEASUREMENTS, HISTOGRAM, "ltp", "ltp-turned", "lpq"),
)
"""The channels that all images get."""
OCCASIONAL_CHANNELS = ("sift-fine", SIZE)
OF_MIXED_UNITS = ("spots", MEASUREMENTS, SIZE)
"""Their values must be standardised before they can be compared."""
DEEP_WORDS = {"precision": "fastest", "encoder": "fisher", "words": 32, "components": 128, "grids": (1,)}

_MOST_BANDS_WITH_WORDS, _DESCRIPTORS_FOR_WORDS = 5, 24_000


def reading_for(images: ImageSettings) -> ImageSettings:
    """Every channel, unless the user has picked one."""
    return images.model_copy(update={"channel": "all"}) if images.channel is None else images


def channels_of_auto(
    kind: str, findings: Mapping[str, Finding], images: ImageSettings, reading: Mapping[str, Any], count: int
) -> dict[str, Channel]:
    """None for a medium that has only its usual words. `reading` are the options of its reader."""
    if kind == "images":
        return image_channels(findings, images, count)
    if kind == "volumes":
        _bands(findings)
        return volume_channels(findings.values(), images, count)
    return sequence_channels(kind, findings.values(), reading, count)


def image_channels(seen: Mapping[str, Finding], images: ImageSettings, count: int) -> dict[str, Channel]:
    """`seen` is by the samples' names. `count` is the number of samples that the words are to serve."""
    bands, scales, stains = _bands(seen), Scales.of(seen.values(), images), _stain_names(seen, images)
    size, common = scales.usual, reading_for(images).model_dump() | {"size": scales.usual}
    # Small images fill few words. More than 64 words cost time, and gain no score.
    words = 32 if size <= 32 else 64
    # A ladder, so that a few more images change no draw.
    draw = 64 if count > 180 else 128 if count > 60 else 512
    sampling = {"sample_per_image": draw, "vocabulary_sample": _DESCRIPTORS_FOR_WORDS}
    shared = sampling | {"words": words, "step": min(-(-size // 44), 5), "max_height": None}
    room = round(size * scales.squareness)
    sift = shared | {"kind": "sift", "sizes": (3, 5, 8, 12) if room > 72 else (2, 3, 4, 6)[: room // 8 or 1]}
    colour = shared | {
        "kind": "colour",
        "sizes": (4, 8) if room > 72 else (2, 4),
        "bands": bands,
        "softness": 4,
    }
    turned, banded = {"upright": False, "position": "radius"}, {"bands": bands, "stains": stains}
    of_detail, of_few = (sampling | {"words": words} for words in (64, 16))
    entries: dict[str, dict[str, Any]] = {
        "sift": sift | {"grids": (2,) if room > 72 else (1,)},
        "sift-places": sift | {"grids": (4,), "words": words // 4, "components": 32},
        "sift-turned": sift | turned,
        "sift-wide": sift
        | turned
        | of_detail
        | {"sizes": (5, 7, 10), "step": 3, "turns": 3, "images": {"size": 64}},
        "colour-turned": colour | turned,
        "curves": {"kind": "curves"} | banded | of_detail | scales.fine,
        "unusual": {"kind": "unusual", "images": {"size": max(size, 48)}} | banded | of_few,
        "spots": {"kind": "spots", "images": {"size": scales.middle}},
        MEASUREMENTS: {"kind": "measurements"} | banded | (scales.fine if scales.is_real else {}),
        HISTOGRAM: {"kind": "histogram", "bands": bands},
        "ltp": {"kind": "ltp", "images": {"size": scales.native}},
        "ltp-turned": {"kind": "ltp", "mapping": "riu2"},
        "lpq": {"kind": "lpq"},
    }
    if scales.has_more_detail:
        grid = {"sizes": (3, 5, 8) if scales.detailed > 100 else (2, 3, 4, 6), "step": 2, "points": 5000}
        entries["sift-fine"] = sift | turned | of_detail | grid | scales.fine
    if scales.is_real:
        entries[SIZE] = {"kind": "extent", "images": {"size": None}}
    for band, stain in enumerate(stains):
        alone = {"images": {"channel": band}}
        entries[f"ltp-{stain}"] = entries["ltp-turned"] | alone
        if bands <= _MOST_BANDS_WITH_WORDS:
            entries[f"sift-{stain}"] = entries["sift-turned"] | alone
    return {
        name: Channel.of(keys | {"images": common | keys.get("images", {})}) for name, keys in entries.items()
    }


def _stain_names(seen: Mapping[str, Finding], images: ImageSettings) -> list[str]:
    """As they stand in a formula. They are in capitals, unlike the rest of a channel's name."""
    count = max(finding.stains for finding in seen.values())
    names = [
        re.sub(r"\W+", "_", name).strip("_") for name in (images.learned.stains if images.learned else ())
    ]
    are_usable = len(names) == len({*names} - {""}) == count and not any(map(str.isdecimal, names))
    return names if are_usable else [f"band{band}" for band in range(count)]


def _bands(seen: Mapping[str, Finding]) -> int:
    """Grey and RGB images may be mixed."""
    names: dict[int, list[str]] = {}
    for name, finding in seen.items():
        names.setdefault(finding.bands, []).append(name)
    if len(names) > 1 and any(finding.stains for finding in seen.values()):
        mixture = "; ".join(f"{bands} in {some(of, 3)}" for bands, of in sorted(names.items()))
        raise InputError(f"the images differ in their number of channels: {mixture}. Set 'images.channel'.")
    return max(names)
