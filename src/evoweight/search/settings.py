"""The presets of the search, and what can be changed in each."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from evoweight.errors import InputError, suggest
from evoweight.strict import Settings

Probability = Annotated[float, Field(ge=0, le=1)]


class PaperSettings(Settings):
    population: Annotated[int, Field(ge=2)] = 500
    generations: NonNegativeInt = 50
    tournament: PositiveInt = 5
    elites: NonNegativeInt = 1
    reproduction: Probability = 0.1
    crossover: Probability = 0.9
    mutation: Literal["node", "subtree"] = "node"
    initial_depth: Annotated[int, Field(ge=2, le=12)] = 6
    max_depth: Annotated[int, Field(ge=2, le=60)] = 17
    fitness: Literal["svm", "llsvm"] = "svm"
    c: Annotated[float, Field(ge=1e-4, le=1e4)] = 10
    folds: Annotated[int, Field(ge=2)] = 5
    statistics_per_fold: bool = False
    classes: Annotated[int, Field(ge=2)] | None = None
    terms: PositiveInt | None = None


SearchSettings = PaperSettings

PRESETS: dict[str, SearchSettings] = {
    "paper": PaperSettings(),
    "quick": PaperSettings(population=100, generations=10),
}
DEFAULT_PRESET = "paper"


def search_settings(preset: str, changes: Mapping[str, Any] | None, where: str) -> SearchSettings:
    if preset not in PRESETS:
        raise InputError(f"unknown preset '{preset}'. {suggest(preset, PRESETS)}")
    return PRESETS[preset].parse({**PRESETS[preset].model_dump(), **(changes or {})}, where)
