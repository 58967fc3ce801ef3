"""The presets of the search, and what can be changed in each."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS, MOST_GRAM_ROWS, Penalty
from evoweight.support.cost import Cost, Size
from evoweight.support.errors import InputError, suggest
from evoweight.support.settings import Settings, known
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.terminals import TERMINALS

Probability = Annotated[float, Field(ge=0, le=1)]

_ESSENTIAL = ("TF", "+", "log1p")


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
    c: Penalty = 10
    folds: Annotated[int, Field(ge=2)] = 5
    statistics_per_fold: bool = False
    classes: Annotated[int, Field(ge=2)] | None = None
    terms: PositiveInt | None = None

    def share_done(self, record: Mapping[str, Any]) -> float:
        return (record["generation"] + 1) / (self.generations + 1)

    def cost(self, size: Size) -> Cost:
        n = size.rows * min(1, (self.classes or size.classes) / size.classes)
        terms = min(size.columns, self.terms or size.columns)
        seconds = (n * terms * (n * 8e-12 + 4e-9) + 2e-4) * self.population * (self.generations + 1)
        return Cost(seconds, size.rows * size.columns * 1e-5 + n * terms * 4e-5, n * (n + terms) * 8e-6)


class PartSettings(Settings):
    """Of the searches whose candidates have several parts."""

    evaluations: PositiveInt = 720
    patience: PositiveInt = 10
    population: PositiveInt = 8
    children: PositiveInt = 24
    promoted: PositiveInt = 6
    max_formulas: PositiveInt = 5
    max_nodes: Annotated[int, Field(ge=5, le=200)] = 10
    max_rows: Annotated[int, Field(ge=100, le=MOST_GRAM_ROWS)] = 2500
    size_cost: Annotated[float, Field(ge=0)] = 0.0003
    without: tuple[str, ...] = ()

    @field_validator("without")
    @classmethod
    def _known_symbols(cls, symbols: tuple[str, ...]) -> tuple[str, ...]:
        return known(symbols, [name for name in (*TERMINALS, *OPERATORS) if name not in _ESSENTIAL], "symbol")

    def share_done(self, record: Mapping[str, Any]) -> float:
        return min(1, record["evaluations"] / self.evaluations)


class RobustSettings(PartSettings):
    finalists: PositiveInt = 3
    folds: Annotated[int, Field(ge=2)] = 5

    def cost(self, size: Size) -> Cost:
        n, terms = min(size.rows, self.max_rows), size.columns
        seconds = (self.evaluations + 100) / 820 * (n * terms * (n * 3e-9 + 2.5e-6) + n**3 * 5e-9 + 1.5)
        memory = size.rows * terms * 1e-5 + min(n * n * 5e-4, 810) + n * terms * 3e-5
        return Cost(seconds, memory, n * terms * 4.5e-5 + n * n * 2e-5)


class ChannelSettings(PartSettings):
    evaluations: PositiveInt = 120
    patience: PositiveInt = 3
    population: PositiveInt = 4
    promoted: PositiveInt = 4
    max_formulas: PositiveInt = 12
    max_rows: Annotated[int, Field(ge=100, le=MOST_GRAM_ROWS)] = MOST_CHOOSING_ROWS
    size_cost: Annotated[float, Field(ge=0)] = 0.0001

    def cost(self, sizes: Sequence[Size]) -> Cost:
        n, widths = min(sizes[0].rows, self.max_rows), [size.columns for size in sizes]
        kernels = 3 * len(sizes) + self.evaluations / 2
        seconds = kernels * (n * fmean(widths) * (n * 6e-12 + 6e-9) + n**3 * 1e-10 + 0.02)
        memory = min(n * n * 4e-4, 600) + n * n * (len(sizes) * 1e-5 + 2e-4)
        return Cost(seconds, memory, n * max(widths) * 5e-6 + n * n * 3e-5)


SearchSettings = PaperSettings | RobustSettings

PRESETS: dict[str, SearchSettings] = {
    "robust": RobustSettings(),
    "quick": RobustSettings(evaluations=180, finalists=2),
    "paper": PaperSettings(),
}
DEFAULT_PRESET = "robust"


def search_settings(preset: str, changes: Mapping[str, Any] | None, where: str) -> SearchSettings:
    if preset not in PRESETS:
        raise InputError(f"unknown preset '{preset}'. {suggest(preset, PRESETS)}")
    return PRESETS[preset].parse({**PRESETS[preset].model_dump(), **(changes or {})}, where)
