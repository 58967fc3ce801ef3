"""The sizes at which `auto` looks at images. They follow from the training images."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.media.kinds import Finding, ImageSettings

# A ladder, so that a few more images change no size.
_RUNGS = (
    16,
    24,
    32,
    48,
    64,
    96,
    120,
    160,
    200,
    224,
    256,
    320,
    384,
    448,
    512,
    640,
    768,
    1024,
    1536,
    2048,
    3072,
    4096,
)
_USUAL, _MIDDLE, _DETAILED, _NATIVE = 256, 320, 512, 4096
_TALLEST_UNSCALED, _CLEARLY_MORE = 1024, 1.4


class Scales(NamedTuple):
    """Each is the side of a square with the area that images get. None of them enlarges a typical image."""

    usual: int
    middle: int
    detailed: int
    native: int | None
    """None leaves every image as it is."""
    squareness: float
    """The shorter side of a typical image, over that of such a square."""
    is_real: bool
    """Whether the images differ in a size that may be used."""
    keeps_magnification: bool
    has_more_detail: bool

    @classmethod
    def of(cls, seen: Collection[Finding], images: ImageSettings) -> "Scales":
        window = images.learned.window if images.learned else 0
        areas = [window**2 or finding.size for finding in seen]
        least, median, most = np.sqrt(np.quantile(areas, (0.05, 0.5, 0.95), method="lower"))
        # An enlarged image would betray its resolution by its blur.
        side, is_exact = _side_for(least if images.size_is == "resolution" else median, areas)
        usual, middle, detailed, native = (
            images.size or min(side, top) for top in (_USUAL, _MIDDLE, _DETAILED, _NATIVE)
        )
        # An image that is resampled anyway is not resampled once more.
        middle = middle if side <= _MIDDLE else usual
        is_real = images.size_is == "real" and len(set(areas)) > 1
        keeps_magnification = is_real and not images.size and median <= _DETAILED
        # Resampling would blur the finest detail of each image by another amount.
        is_unscaled = (
            not (is_exact or images.size or images.size_is == "resolution")
            and usual < side
            and most <= _NATIVE
        )
        return cls(
            usual,
            middle,
            detailed,
            None if is_unscaled else native,
            1 if window else float(np.median([each.shorter_side / each.size**0.5 for each in seen])),
            is_real,
            keeps_magnification,
            bool(detailed > _CLEARLY_MORE * usual or (keeps_magnification and most > _CLEARLY_MORE * least)),
        )

    @property
    def fine(self) -> dict[str, Any]:
        """The keys of a channel that sees fine detail."""
        if self.keeps_magnification:
            return {"images": {"size": None}, "max_height": _TALLEST_UNSCALED}
        return {"images": {"size": self.detailed}}


def _side_for(typical: float, areas: list[int]) -> tuple[int, bool]:
    """The typical side itself, if most images have it. Otherwise the rung under it."""
    if 2 * np.count_nonzero(np.sqrt(areas) == typical) > len(areas):
        return max(_RUNGS[0], round(typical)), True
    return max((rung for rung in _RUNGS if rung <= 1.05 * typical), default=_RUNGS[0]), False
