"""The channels that `auto` describes volumes by. They follow from the training rows."""

from collections.abc import Collection
from typing import Any

import numpy as np

from evoweight.data.media.kinds import Finding, ImageSettings
from evoweight.encoders.channel import Channel

LEVELS = "levels-3d"
_SIZES = (8, 12, 16, 20, 24, 28, 32, 40, 48, 64)


def volume_channels(seen: Collection[Finding], images: ImageSettings, count: int) -> dict[str, Channel]:
    """`count` is the number of samples that the words are to serve."""
    native = float(np.median([finding.size for finding in seen])) ** (1 / 3)
    size = images.size or min(_SIZES, key=lambda rung: abs(np.log(rung / native)))
    draw = int(np.clip(1e5 / min(count, 3000), 32, 2048))
    words = {"encoder": "fisher", "words": 32, "grids": (1,), "sample_per_image": 1 << draw.bit_length() - 1}
    shapes = words | {"kind": "volume", "components": min(18 * max(finding.bands for finding in seen), 36)}
    entries: dict[str, dict[str, Any]] = {
        "curvatures": shapes,
        "curvatures-coarse": shapes | {"sigmas": (1.5, 2.5, 4)},
        "cuboids": words | {"kind": "cuboids", "position": "xy"},
        "cuboids-turned": words | {"kind": "cuboids", "upright": False},
        "three-planes": {"kind": "three_planes"},
        LEVELS: {"kind": "voxel_histogram"},
    }
    common = images.model_copy(update={"size": size})
    return {name: Channel.of(keys | {"images": common}) for name, keys in entries.items()}
