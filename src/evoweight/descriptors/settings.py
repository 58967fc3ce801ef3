"""Settings of each kind of feature: its descriptor and its vocabulary."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from evoweight.errors import InputError, suggest
from evoweight.samples.image_settings import ImageSettings
from evoweight.strict import Settings

Grids = Annotated[tuple[PositiveInt | tuple[PositiveInt, PositiveInt], ...], Field(min_length=1)]

_VOCABULARY_KEYS = {"words", "grids", "vocabulary_sample", "seed"}


class FeatureSettings(Settings):
    kind: str
    takes: ClassVar[str]
    """The kind of data that it describes."""

    def descriptor_settings(self) -> dict[str, Any]:
        """The keys that descriptors depend on; the others only shape the vocabulary."""
        return self.model_dump(mode="json", exclude=_VOCABULARY_KEYS)


class WordSettings(FeatureSettings):
    """Of local descriptors, which become words. The other kinds give one vector a sample."""

    words: Annotated[int, Field(ge=2)]
    grids: Grids
    sample_per_image: PositiveInt = 256
    vocabulary_sample: PositiveInt = 100_000
    seed: NonNegativeInt = 0

    @field_validator("grids")
    @classmethod
    def _each_grid_once(cls, grids: Grids) -> Grids:
        if len(set(grids)) < len(grids):
            raise ValueError("a grid is listed twice")
        return grids


class PixelSettings(FeatureSettings):
    takes = "images"
    sees_colour: ClassVar[bool] = False
    max_height: PositiveInt | None = None
    images: ImageSettings = ImageSettings()


class PhowSettings(PixelSettings, WordSettings):
    kind: Literal["phow"] = "phow"
    words: Annotated[int, Field(ge=2)] = 600
    grids: Grids = (2, 4)
    max_height: PositiveInt | None = 480
    sizes: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (4, 6, 8, 10)
    step: PositiveInt = 3
    contrast_threshold: Annotated[float, Field(ge=0)] = 0.005


class DctSettings(PixelSettings, WordSettings):
    sees_colour = True
    kind: Literal["dct"] = "dct"
    words: Annotated[int, Field(ge=2)] = 400
    grids: Grids = (1,)
    sample_per_image: PositiveInt = 128
    patch: Annotated[int, Field(ge=2)] = 8


class LtpSettings(PixelSettings):
    kind: Literal["ltp"] = "ltp"
    threshold: Annotated[float, Field(gt=0)] = 3
    mapping: Literal["u2", "riu2"] = "u2"


class LpqSettings(PixelSettings):
    kind: Literal["lpq"] = "lpq"


class ImportedSettings(WordSettings):
    takes = "descriptors"
    kind: Literal["descriptors"] = "descriptors"
    words: Annotated[int, Field(ge=2)] = 600
    grids: Grids = (1,)
    packed_bits: bool | None = None

    def descriptor_settings(self) -> dict[str, Any]:
        """Positions are read only for a pyramid."""
        return super().descriptor_settings() | self.model_dump(mode="json", include={"grids"})


KINDS: dict[str, type[FeatureSettings]] = {
    "phow": PhowSettings,
    "dct": DctSettings,
    "ltp": LtpSettings,
    "lpq": LpqSettings,
    "descriptors": ImportedSettings,
}


def feature_settings(given: dict[str, Any], where: str = "") -> FeatureSettings:
    """Settings of the kind that `given` names, with that kind's defaults."""
    kind = str(given["kind"])
    if kind not in KINDS:
        raise InputError(f"{where or 'features'}: unknown kind of feature '{kind}'. {suggest(kind, KINDS)}")
    return KINDS[kind].parse(given, where)


def word_settings(given: dict[str, Any]) -> WordSettings:
    settings = feature_settings(given)
    if not isinstance(settings, WordSettings):
        raise InputError(f"the features '{settings.kind}' describe a whole sample, and give no words")
    return settings
