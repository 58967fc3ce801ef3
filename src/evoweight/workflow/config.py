"""The workflow's config. config/README.md explains every key."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from evoweight.classifiers.settings import ScoringSettings
from evoweight.descriptors.settings import KINDS, FeatureSettings, feature_settings
from evoweight.errors import InputError
from evoweight.samples.demo import BUILTIN
from evoweight.samples.splits import SplitSettings
from evoweight.search.settings import DEFAULT_PRESET, PRESETS, SearchSettings, search_settings
from evoweight.strict import Settings, known
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import SCHEMES
from evoweight.weighting.settings import WeightingSettings

# Escalante et al. search Caltech's 102 classes on 11 of them and 3000 terms, but keep all of 20 or fewer.
_PAPER_CLASSES, _PAPER_TERMS, _FEW_CLASSES = 11, 3000, 20
_RESERVED_METHODS = {
    *("best-standard", "evolved", "ensemble", "fused", "svm", "rs-svm", "gpc", "rs-ab", "rs-rb"),
    *("dl1", "dl2", "dl3", "s-d", "e1", "e2", "e3", "e4"),
}


class PresetChanges(Settings):
    robust: dict[str, Any] = Field(default_factory=dict)
    paper: dict[str, Any] = Field(default_factory=dict)
    quick: dict[str, Any] = Field(default_factory=dict)


class SearchConfig(PresetChanges):
    presets: tuple[str, ...] = (DEFAULT_PRESET,)
    seeds: NonNegativeInt = 5

    @field_validator("presets")
    @classmethod
    def _known_presets(cls, presets: tuple[str, ...]) -> tuple[str, ...]:
        return known(presets, PRESETS, "preset")


class DatasetConfig(Settings):
    path: Annotated[str, Field(min_length=1)] | None = None
    builtin: str | None = None
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("phow",)
    classes: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    group_pattern: re.Pattern[str] | None = None
    split: SplitSettings = SplitSettings()
    search: PresetChanges = PresetChanges()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.builtin is None):
            raise ValueError("give either 'path' or 'builtin'")
        if self.builtin is not None:
            known((self.builtin,), BUILTIN, "built-in data set")
        return self


class ReportConfig(Settings):
    formats: Annotated[tuple[Literal["pdf", "png", "svg"], ...], Field(min_length=1)] = ("pdf", "png")


class Config(Settings):
    version: Literal[1] = 1
    datasets: Annotated[dict[str, DatasetConfig], Field(min_length=1)]
    features: dict[str, dict[str, Any]] = Field(default_factory=dict)
    schemes: Annotated[tuple[str, ...], Field(min_length=1)] = tuple(SCHEMES)
    formulas: dict[str, str] = Field(default_factory=dict)
    weighting: WeightingSettings = WeightingSettings()
    scoring: ScoringSettings = ScoringSettings()
    search: SearchConfig = SearchConfig()
    report: ReportConfig = ReportConfig()

    @field_validator("schemes")
    @classmethod
    def _known_schemes(cls, schemes: tuple[str, ...]) -> tuple[str, ...]:
        return known(schemes, SCHEMES, "scheme")

    @model_validator(mode="after")
    def _check_across_sections(self) -> Self:
        for name in self.features:
            self.feature_settings(name)
        for name, text in self.formulas.items():
            if name in SCHEMES or name in _RESERVED_METHODS:
                raise ValueError(f"formulas.{name}: a built-in method has this name; choose another")
            try:
                parse(text)
            except InputError as error:
                raise ValueError(f"formulas.{name}: {error}") from None
        for preset in PRESETS:
            search_settings(preset, getattr(self.search, preset), f"search.{preset}")
        for name, dataset in self.datasets.items():
            try:
                known(dataset.features, [*self.features, *KINDS], "features")
            except ValueError as error:
                raise ValueError(f"datasets.{name}.features: {error}") from None
            for preset in PRESETS:
                search_settings(preset, getattr(dataset.search, preset), f"datasets.{name}.search.{preset}")
        return self

    def feature_settings(self, name: str) -> FeatureSettings:
        return feature_settings({"kind": name, **self.features.get(name, {})}, f"features.{name}")

    def search_settings(self, dataset: str, preset: str, class_count: int) -> SearchSettings:
        changes = getattr(self.search, preset) | getattr(self.datasets[dataset].search, preset)
        if preset == "paper":
            classes = _PAPER_CLASSES if class_count > _FEW_CLASSES else None
            changes = {"classes": classes, "terms": _PAPER_TERMS} | changes
        return search_settings(preset, changes, f"search.{preset}")

    @property
    def methods(self) -> dict[str, str]:
        """The formula of every method that is not evolved."""
        return {name: SCHEMES[name] for name in self.schemes} | self.formulas
