"""Settings of each kind of feature: its descriptor and its vocabulary."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from evoweight.errors import InputError, suggest
from evoweight.strict import Settings

_VOCABULARY_KEYS = {"words", "grids", "vocabulary_sample", "seed"}


class FeatureSettings(Settings):
    kind: str
    words: Annotated[int, Field(ge=2)]
    grids: Annotated[tuple[PositiveInt, ...], Field(min_length=1)]
    sample_per_image: PositiveInt = 256
    vocabulary_sample: PositiveInt = 100_000
    seed: NonNegativeInt = 0
    max_height: PositiveInt | None = None

    @field_validator("grids")
    @classmethod
    def _each_grid_once(cls, grids: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(grids)) < len(grids):
            raise ValueError("a grid is listed twice")
        return grids

    def descriptor_settings(self) -> dict[str, Any]:
        """The keys that descriptors depend on; the others only shape the vocabulary."""
        return self.model_dump(mode="json", exclude=_VOCABULARY_KEYS)


class PhowSettings(FeatureSettings):
    kind: Literal["phow"] = "phow"
    words: Annotated[int, Field(ge=2)] = 600
    grids: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (2, 4)
    max_height: PositiveInt | None = 480
    sizes: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (4, 6, 8, 10)
    step: PositiveInt = 3
    contrast_threshold: Annotated[float, Field(ge=0)] = 0.005


class DctSettings(FeatureSettings):
    kind: Literal["dct"] = "dct"
    words: Annotated[int, Field(ge=2)] = 400
    grids: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (1,)
    sample_per_image: PositiveInt = 128
    patch: Annotated[int, Field(ge=2)] = 8


KINDS: dict[str, type[FeatureSettings]] = {"phow": PhowSettings, "dct": DctSettings}


def feature_settings(given: dict[str, Any], where: str = "") -> FeatureSettings:
    """Settings of the kind that `given` names, with that kind's defaults."""
    kind = str(given["kind"])
    if kind not in KINDS:
        raise InputError(f"{where or 'features'}: unknown kind of feature '{kind}'. {suggest(kind, KINDS)}")
    return KINDS[kind].parse(given, where)
