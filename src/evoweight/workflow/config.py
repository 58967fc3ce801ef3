"""The workflow's config. The docstrings of its keys become docs/reference/config.md."""

from collections.abc import Collection
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from evoweight.data.covariates import COVARIATES
from evoweight.data.layout import Layout
from evoweight.data.settings import TABLE_IF_SPREADSHEET, DataSettings, TableSettings
from evoweight.descriptors import KINDS
from evoweight.encoders.channel import Channel
from evoweight.evaluation.results import (
    AUTO,
    BEST_STANDARD,
    CONTROLS,
    EVOLVED,
    FIXED_RECIPE,
    FUSED,
    NEAREST_NEIGHBOUR,
    POOLED_SVM,
)
from evoweight.methods.members.settings import METHODS, Recipe, Sizes, sizes_of
from evoweight.methods.solvers.settings import ScoringSettings
from evoweight.report.settings import ReportSettings
from evoweight.search.settings import (
    DEFAULT_PRESET,
    PRESETS,
    ChannelSettings,
    SearchSettings,
    search_settings,
)
from evoweight.support.errors import InputError
from evoweight.support.settings import Settings, known
from evoweight.weighting.formula import nodes_of
from evoweight.weighting.parser import parse
from evoweight.weighting.schemes import ALL_SCHEMES, SCHEMES, USUAL_SCHEMES
from evoweight.weighting.terminals import lacking
from evoweight.weighting.weigher import WeightingSettings

# Escalante et al. search Caltech's 102 classes on 11 of them and 3000 terms, but keep all of 20 or fewer.
_PAPER_CLASSES, _PAPER_TERMS, _FEW_CLASSES = 11, 3000, 20
_RESERVED_METHODS = {BEST_STANDARD, EVOLVED, POOLED_SVM, NEAREST_NEIGHBOUR, FUSED, *METHODS, *ALL_SCHEMES}

IMPORTED = ("counts", "table")
"""Stand where the name of the features would, for a data set that is one file of rows."""


@cache
def _serves(layout: Layout, formula: str) -> bool:
    """The plan asks this of every formula for every job."""
    return not lacking(nodes_of(parse(formula)), layout)


class PresetChanges(Settings):
    robust: dict[str, Any] = Field(default_factory=dict)
    """Changes to the preset `robust`."""
    paper: dict[str, Any] = Field(default_factory=dict)
    """Changes to the preset `paper`."""
    quick: dict[str, Any] = Field(default_factory=dict)
    """Changes to the preset `quick`."""


class OwnSearch(PresetChanges):
    presets: tuple[str, ...] | None = None
    """Any of `robust`, `quick` and `paper`. They run side by side."""

    @field_validator("presets")
    @classmethod
    def _known_presets(cls, presets: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return presets and known(presets, PRESETS, "preset")


class SearchConfig(OwnSearch):
    presets: tuple[str, ...] = (DEFAULT_PRESET,)
    seeds: NonNegativeInt = 5
    """Searches for each fold and preset. `best` has one unless this is set. 0 scores only the fixed schemes,
    and leaves `best` one.
    """
    controls: tuple[str, ...] = ()
    """Any of `random-search` and `fixed-recipe`. The second is scored beside every search anyway."""
    best: ChannelSettings = ChannelSettings()
    """Changes to the search of `auto`."""

    @field_validator("controls")
    @classmethod
    def _known_controls(cls, controls: tuple[str, ...]) -> tuple[str, ...]:
        return known(controls, CONTROLS, "control")

    @property
    def seeds_of_best(self) -> int:
        return max(1, self.seeds) if "seeds" in self.model_fields_set else 1


class DatasetConfig(DataSettings):
    features: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """The sets of features to run. `auto` makes the model of `fit`. `counts` or `table` says how to read a
    file of rows. By default, the data decides.
    """
    channels: tuple[str, ...] = ()
    """Further sets of features for `auto` to choose from, such as `deep` or one of yours."""
    search: OwnSearch = OwnSearch()
    """`presets`, and changes to `robust`, `quick` and `paper`, for this data set alone."""
    ensembles: bool | tuple[str, ...] = False
    """`true`, or a list of methods: run the ensembles on words too, fuse the features, add `ltp` and `lpq` to
    the default for images, and read a spreadsheet as a table.
    """
    early: bool = False
    """Also train on the first parts of sequences."""
    compare: dict[str, str] = Field(default_factory=dict)
    """The names of other tools, each with a CSV file of its predictions."""

    @field_validator("features", "channels", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @property
    def rows_wanted(self) -> str | None:
        """Whether a file of rows is to be read as counts or as a table; None leaves it to the file."""
        if named := [name for name in (*(self.features or ()), *self.channels) if name in IMPORTED]:
            return named[0]
        if self.table != TableSettings():
            return "table"
        return TABLE_IF_SPREADSHEET if self.ensembles or self.features == (AUTO,) else None


class EnsemblesConfig(PresetChanges):
    methods: Annotated[tuple[str, ...], Field(min_length=1)] = METHODS
    """The members and ensembles to score."""
    custom: dict[str, Recipe] = Field(default_factory=dict)
    """Further ensembles, by name."""
    presets: tuple[str, ...] | None = None
    """The sizes to run. By default, the presets of `search`."""
    control: str = "e4"
    """The method that Holm's tests compare with the others."""

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        known((*self.methods, self.control), [*METHODS, *self.custom], "method")
        known(self.presets or (), PRESETS, "preset")
        for name, recipe in self.custom.items():
            if name.casefold() in _RESERVED_METHODS:
                raise ValueError(f"custom.{name}: a built-in method has this name; choose another")
            known(recipe.members, METHODS, f"member of '{name}',")
        for preset in PRESETS:
            self.sizes(preset)
        return self

    def sizes(self, preset: str) -> Sizes:
        return sizes_of(preset, getattr(self, preset), preset)

    def chosen(self, of_dataset: bool | tuple[str, ...]) -> list[str]:
        named = of_dataset if isinstance(of_dataset, tuple) else ()
        return list(dict.fromkeys(named or (*self.methods, *self.custom)))


class MapConfig(Settings):
    model: Annotated[str, Field(min_length=1)]
    """The file of a saved model of images."""
    path: Annotated[str, Field(min_length=1)]
    """A slide, a folder of slides, or a sheet of them."""
    tiles: int | None = Field(default=None, ge=8, le=8192)
    """The side of a tile, in pixels. By default, that of the model's training tiles."""
    level: int | None = Field(default=None, ge=0, le=30)
    """The level of the pyramid. By default, that of training."""
    rescale: Annotated[float, Field(gt=0)] | None = None
    """As `--rescale` of `predict`."""
    allow: tuple[str, ...] = ()
    """As `--allow` of `predict`."""


class Config(Settings):
    version: Literal[1] = 1
    """The version of this format."""
    datasets: dict[str, DatasetConfig] = Field(default_factory=dict)
    """The data sets, by name."""
    features: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Changes to a kind of feature, or further sets of features under names of your own."""
    schemes: Annotated[tuple[str, ...], Field(min_length=1)] = tuple(SCHEMES)
    """The standard schemes to score; by default all that suit the encoder. `best-standard` is chosen among
    these, and a search returns no other.
    """
    formulas: dict[str, str] = Field(default_factory=dict)
    """Your own formulas, by name. They are scored like the schemes."""
    weighting: WeightingSettings = WeightingSettings()
    """What all weightings share. `auto` chooses its own."""
    scoring: ScoringSettings = ScoringSettings()
    """How the SVM is tuned."""
    search: SearchConfig = SearchConfig()
    """The search for formulas."""
    ensembles: EnsemblesConfig = EnsemblesConfig()
    """The classifier ensembles."""
    report: ReportSettings = ReportSettings()
    """The look and the content of the report."""
    maps: dict[str, MapConfig] = Field(default_factory=dict)
    """Slides to map with a saved model, by a name for each set of them. `datasets` is then not needed."""
    tables: str | None = None
    """A folder of stored tables to redraw from. `datasets` is then not needed."""

    @field_validator("schemes")
    @classmethod
    def _known_schemes(cls, schemes: tuple[str, ...]) -> tuple[str, ...]:
        return known(schemes, ALL_SCHEMES, "scheme")

    @model_validator(mode="after")
    def _check_across_sections(self) -> Self:
        if not (self.datasets or self.tables or self.maps):
            raise ValueError("datasets: this key is required")
        for section in (
            self.datasets,
            self.maps,
            {
                *self.features,
                *(name for settings in self.datasets.values() for name in settings.features or ()),
            },
            SCHEMES | self.formulas,
            self.ensembles.custom,
        ):
            if len({name.casefold() for name in section}) < len(section):
                raise ValueError(
                    f"names that differ only in letter case would share files: {', '.join(sorted(section))}"
                )
        for name, given in self.features.items():
            if name in IMPORTED:
                raise ValueError(f"features.{name}: this name stands for a file of rows; choose another")
            if name == COVARIATES:
                raise ValueError(f"features.{name}: this name stands for a sheet's columns; choose another")
            if name == AUTO:
                raise ValueError(f"features.{name}: this name stands for the model of fit; choose another")
            if "images" in given:
                raise ValueError(f"features.{name}: 'images' belongs to a data set")
            self.channel(name)
            if len(set(map(str, grids := given.get("grids", ())))) < len(grids):
                raise ValueError(f"features.{name}.grids: a grid is listed twice")
        for name, text in self.formulas.items():
            if name in (*self.ensembles.custom, *_RESERVED_METHODS, *self.search.controls):
                raise ValueError(f"formulas.{name}: a built-in method has this name; choose another")
            try:
                parse(text)
            except InputError as error:
                raise ValueError(f"formulas.{name}: {error}") from None
        for preset in PRESETS:
            search_settings(preset, getattr(self.search, preset), f"search.{preset}")
        for name, dataset in self.datasets.items():
            for key, chosen, options in (
                ("features", dataset.features or (), [*self.features, *KINDS, *IMPORTED, AUTO]),
                ("channels", dataset.channels, [*self.features, *KINDS, *IMPORTED]),
                ("ensembles", self.ensembles.chosen(dataset.ensembles), [*METHODS, *self.ensembles.custom]),
            ):
                try:
                    known(tuple(chosen), options, key)
                except ValueError as error:
                    raise ValueError(f"datasets.{name}.{key}: {error}") from None
            if dataset.channels and not self.is_auto(name):
                raise ValueError(
                    f"datasets.{name}.channels: only the features '{AUTO}' take further channels"
                )
            for preset in PRESETS:
                search_settings(preset, getattr(dataset.search, preset), f"datasets.{name}.search.{preset}")
        return self

    def channel(self, name: str, **of_data: Any) -> Channel:
        """`found` are the keys that depend on the data."""
        return Channel.of({"kind": name, **self.features.get(name, {}), **of_data}, f"features.{name}")

    def is_auto(self, dataset: str) -> bool:
        return AUTO in (self.datasets[dataset].features or ())

    def is_only_auto(self, dataset: str) -> bool:
        return self.is_auto(dataset) and not self.named_features(dataset)

    def named_features(self, dataset: str) -> list[str]:
        """The features that are compared as in the papers, if the data set names any."""
        return [name for name in self.datasets[dataset].features or () if name != AUTO]

    def presets(self, dataset: str) -> tuple[str, ...]:
        return self.datasets[dataset].search.presets or self.search.presets

    def further_channels(self, dataset: str) -> list[str]:
        return [name for name in self.datasets[dataset].channels if name not in IMPORTED]

    def inner_folds(self, dataset: str) -> dict[str, tuple[int, int]]:
        """The number of folds and their seed, by the key that sets them."""
        is_compared = self.named_features(dataset) or not self.is_auto(dataset)
        if not (
            is_compared
            or any(self.channel(c).descriptor.baseline == POOLED_SVM for c in self.further_channels(dataset))
        ):
            return {}
        presets = self.presets(dataset) if self.search.seeds and is_compared else ()
        searches = {f"search.{p}.folds": (self.search_settings(dataset, p, 2).folds, 0) for p in presets}
        return {"scoring.folds": (self.scoring.folds, self.scoring.seed)} | searches

    def search_settings(self, dataset: str, preset: str, class_count: int) -> SearchSettings:
        changes = getattr(self.search, preset) | getattr(self.datasets[dataset].search, preset)
        if preset == "paper":
            classes = _PAPER_CLASSES if class_count > _FEW_CLASSES else None
            changes = {"classes": classes, "terms": _PAPER_TERMS} | changes
        return search_settings(preset, changes, f"search.{preset}")

    def methods(self, layout: Layout | None) -> dict[str, str]:
        """The formula of every method that is not evolved, and that rows of this layout can serve."""
        is_searched = self.search.seeds and layout and not layout.components
        control = [FIXED_RECIPE] if is_searched or FIXED_RECIPE in self.search.controls else []
        formulas = {name: ALL_SCHEMES[name] for name in (*self._schemes, *control)} | self.formulas
        return {n: text for n, text in formulas.items() if layout and _serves(layout, text)}

    def standard(self, layout: Layout | None) -> list[str]:
        """The standard schemes among them."""
        return [name for name in self.methods(layout) if name in self._schemes]

    @property
    def _schemes(self) -> Collection[str]:
        return self.schemes if "schemes" in self.model_fields_set else USUAL_SCHEMES
