"""Settings of each kind of feature. A new kind needs a class and a line here, and a module of its name."""

import sys
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from evoweight.errors import InputError, suggest
from evoweight.samples.image_settings import ImageSettings
from evoweight.strict import Settings

Grids = Annotated[tuple[PositiveInt | tuple[PositiveInt, PositiveInt], ...], Field(min_length=1)]
Words = Annotated[int, Field(ge=2)]
Sizes = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]

POOLED_SVM, NEAREST_NEIGHBOUR = "pooled-svm", "1-nn"

_VOCABULARY_KEYS = {"words", "grids", "components", "vocabulary_sample", "seed"}


class FeatureSettings(Settings):
    kind: str
    takes: ClassVar[str]
    """The medium that it describes."""
    reader_keys: ClassVar[tuple[str, ...]] = ()
    """The keys that go to the medium's reader."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Modules from the extra of the kind's name."""

    @property
    def module(self) -> str:
        return f"evoweight.descriptors.{self.kind}"

    @property
    def reading(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.reader_keys}

    def descriptor_settings(self) -> dict[str, Any]:
        """The keys that descriptors depend on; the others only shape the vocabulary."""
        return self.model_dump(mode="json", exclude=_VOCABULARY_KEYS - set(self.reader_keys))

    def require_extra(self) -> None:
        if missing := [name for name in self.needs if name not in sys.modules and not find_spec(name)]:
            raise InputError(
                f"the features '{self.kind}' need {' and '.join(missing)}. "
                f"In evoweight's folder, run: pip install '.[{self.kind}]'"
            )

    def prepared(self, images: ImageSettings) -> "FeatureSettings":
        """With what depends on the data set and on this machine."""
        self.require_extra()
        return self.model_copy(update={"images": images}) if "images" in self.reader_keys else self


class WordSettings(FeatureSettings):
    """Of local descriptors, which become words. The other kinds give one vector a sample."""

    costly: ClassVar[bool] = False
    """Costly descriptors are stored whole; the others are computed again for counting."""
    reference: ClassVar[str | None] = None
    """A method without words that is scored beside them, on `LocalDescriptors.whole`."""
    words: Words
    grids: Grids
    components: PositiveInt | None = None
    sample_per_image: PositiveInt = 256
    vocabulary_sample: PositiveInt = 100_000
    seed: NonNegativeInt = 0

    @field_validator("grids")
    @classmethod
    def _each_grid_once(cls, grids: Grids) -> Grids:
        if len(set(grids)) < len(grids):
            raise ValueError("a grid is listed twice")
        return grids

    @property
    def layout(self) -> dict[str, Any]:
        return {"words": self.words, "grids": self.grids}


class PixelSettings(FeatureSettings):
    takes = "images"
    reader_keys = ("max_height", "images")
    sees_colour: ClassVar[bool] = False
    max_height: PositiveInt | None = None
    images: ImageSettings = ImageSettings()

    def patch_side(self, height: int) -> int:
        """The pixels to show around a descriptor."""
        return max(1, height // 4)


class PhowSettings(PixelSettings, WordSettings):
    kind: Literal["phow"] = "phow"
    words: Words = 600
    grids: Grids = (2, 4)
    max_height: PositiveInt | None = 480
    sizes: Sizes = (4, 6, 8, 10)
    step: PositiveInt = 3
    contrast_threshold: Annotated[float, Field(ge=0)] = 0.005

    def patch_side(self, height: int) -> int:
        return 4 * max(self.sizes)


class DctSettings(PixelSettings, WordSettings):
    sees_colour = True
    kind: Literal["dct"] = "dct"
    words: Words = 400
    grids: Grids = (1,)
    sample_per_image: PositiveInt = 128
    patch: Annotated[int, Field(ge=2)] = 8

    def patch_side(self, height: int) -> int:
        return 3 * self.patch


class DeepSettings(PixelSettings, WordSettings):
    sees_colour, costly, reference, needs = True, True, POOLED_SVM, ("torch", "transformers")
    kind: Literal["deep"] = "deep"
    words: Words = 1000
    grids: Grids = (1, 2)
    network: Annotated[str, Field(min_length=1)] = "facebook/dinov2-small"
    revision: str | None = None
    side: Annotated[int, Field(ge=32)] = 224

    def prepared(self, images: ImageSettings) -> FeatureSettings:
        from evoweight.descriptors.network_folder import pinned

        return super().prepared(images).model_copy(update=pinned(self.network))


class LtpSettings(PixelSettings):
    kind: Literal["ltp"] = "ltp"
    threshold: Annotated[float, Field(gt=0)] = 3
    mapping: Literal["u2", "riu2"] = "u2"


class LpqSettings(PixelSettings):
    kind: Literal["lpq"] = "lpq"


class ImportedSettings(WordSettings):
    takes, reader_keys = "descriptors", ("packed_bits", "grids")
    kind: Literal["descriptors"] = "descriptors"
    words: Words = 600
    grids: Grids = (1,)
    packed_bits: bool | None = None

    @property
    def module(self) -> str:
        return "evoweight.descriptors.imported"


class SequenceSettings(WordSettings):
    grids: Grids = (1, 2, 4)

    @property
    def layout(self) -> dict[str, Any]:
        """A lone number cuts time alone."""
        return {"words": self.words, "grids": [(1, g) if isinstance(g, int) else g for g in self.grids]}


class DcsfSettings(SequenceSettings):
    takes, reader_keys, costly = "depth", ("max_depth",), True
    kind: Literal["dcsf"] = "dcsf"
    words: Words = 600
    components: PositiveInt | None = 100
    sigmas: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (5, 10)
    tau_divisor: PositiveFloat = 17
    points: PositiveInt = 500
    voxels: tuple[Annotated[int, Field(ge=2, le=5)], Annotated[int, Field(ge=1, le=4)]] = (4, 3)
    support: PositiveFloat = 6
    bins: Annotated[int, Field(ge=2)] = 16
    sketch: PositiveInt | None = 1024
    max_depth: PositiveFloat | None = None


class VideoSettings(SequenceSettings):
    takes, reader_keys, needs = "video", ("max_height",), ("av",)
    kind: Literal["video"] = "video"
    words: Words = 400
    max_height: PositiveInt | None = 120
    cell: tuple[Annotated[int, Field(ge=2)], PositiveInt] = (8, 3)
    least_motion: Annotated[float, Field(ge=0)] = 0.004
    points: PositiveInt = 50_000


class SkeletonSettings(SequenceSettings):
    takes = "skeletons"
    kind: Literal["skeleton"] = "skeleton"
    words: Words = 1200
    sample_per_image: PositiveInt = 512
    lags: Sizes = (2, 5)


class SeriesSettings(SequenceSettings):
    takes, reference = "series", NEAREST_NEIGHBOUR
    kind: Literal["series"] = "series"
    words: Words = 200
    sample_per_image: PositiveInt = 1024
    windows: Annotated[tuple[Annotated[int, Field(ge=2)], ...], Field(min_length=1)] = (8, 16, 32, 64)


class AudioSettings(SequenceSettings):
    takes = "audio"
    kind: Literal["audio"] = "audio"
    words: Words = 200
    bands: Annotated[int, Field(ge=4)] = 64
    top_frequency: Annotated[float, Field(ge=100)] = 8000


KINDS: dict[str, type[FeatureSettings]] = {
    "phow": PhowSettings,
    "dct": DctSettings,
    "deep": DeepSettings,
    "ltp": LtpSettings,
    "lpq": LpqSettings,
    "descriptors": ImportedSettings,
    "dcsf": DcsfSettings,
    "video": VideoSettings,
    "skeleton": SkeletonSettings,
    "series": SeriesSettings,
    "audio": AudioSettings,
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
