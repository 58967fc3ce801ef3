"""How an image file's values become one grey or RGB picture."""

from typing import Literal, Self

from pydantic import NonNegativeInt, model_validator

from evoweight.strict import Settings


class ImageSettings(Settings):
    channel: NonNegativeInt | None = None
    plane: NonNegativeInt | None = None
    projection: Literal["max", "mean"] | None = None
    range: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.plane is not None and self.projection:
            raise ValueError("give either plane or projection")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range is [black, white], and black must be the lower")
        return self
