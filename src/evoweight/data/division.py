"""The keys that say how files become samples: several files as one, or one file as many."""

import re
from typing import Any, Self

from pydantic import Field

from evoweight.support.settings import Settings

MOST_TILES = 1_000_000
"""In the grid of one image, blank ones too."""


class Division(Settings):
    channel_pattern: re.Pattern[str] | None = None
    """With one file a channel: a regular expression whose first bracket finds the channel in a file's name.
    Usual exports need none. `''` says that every file is a sample of its own.
    """
    objects: bool | None = None
    """Whether each value of a mask is a sample of its own. By default it is, if some mask has over three."""
    tiles: int | None = Field(default=None, ge=8, le=8192)
    """Cut each image into squares of this side, in pixels, and pass over the blank ones."""
    tiles_per_image: int = Field(default=256, ge=1, le=MOST_TILES)
    """The most tiles that an image or a region gives. They are spread evenly over its tissue."""
    level: int = Field(default=0, ge=0, le=30)
    """The level of a slide's pyramid that is read. 0 is the sharpest."""

    @classmethod
    def of_model(cls, reading: Any) -> Self:
        """As its training files were divided."""
        return cls.parse({"channel_pattern": ""} | (reading or {}).get("division", {}))
