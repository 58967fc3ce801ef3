"""The presets of the search, and what can be changed in each."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from evoweight.methods.quantities import Source
from evoweight.methods.solvers.settings import MOST_CHOOSING_ROWS, MOST_GRAM_ROWS, Penalty
from evoweight.support.cost import Cost, Size
from evoweight.support.errors import InputError, suggest
from evoweight.support.settings import Settings, known
from evoweight.weighting.operators import OPERATORS
from evoweight.weighting.terminals import TERMINALS

Probability = Annotated[float, Field(ge=0, le=1)]

_ESSENTIAL = ("TF", "+", "log1p")


class PaperSettings(Settings):
    """The search of Escalante et al., on their 22 terminals and 7 operators. Fitness is the mean macro-F1 of
    the folds.

    They used GPLAB, whose defaults fill what the paper leaves unsaid: ramped half-and-half, tournaments in
    which the smaller formula wins a tie, and a depth limit that rises with the best formula. Their code is
    not available, so these are our choices:

    - There is one elite, and rows have unit length. A formula that overflows or ignores the sample has
      fitness 0.
    - `llsvm` has BudgetedSVM's defaults (50 landmarks, a Gaussian kernel, C = 10000), one class against the
      rest. Its gamma is 1, since the toolbox's 1 / 3000 gives every row the same class.
    - The result weights only the terms that the search saw, as `frequent(formula, 3000)`. On other terms a
      formula may divide by almost 0, and then scores near chance.
    - The probability ratio is `PR1`. With `PR`, a word that occurs in one class alone would get a million
      times the weight of the others.

    As in the paper, terminals see the labels of the rows that they are validated on, and there is no
    fallback. In Python, `EvolvedWeighting("paper")` keeps all classes and terms unless `settings` says
    otherwise.
    """

    population: Annotated[int, Field(ge=2)] = 500
    """How many candidates are kept from one generation to the next."""
    generations: NonNegativeInt = 50
    """How many generations are bred."""
    tournament: PositiveInt = 5
    """A parent is the best of this many random formulas."""
    elites: NonNegativeInt = 1
    """How many of the best formulas always survive."""
    reproduction: Probability = 0.1
    """The chance that a parent is copied."""
    crossover: Probability = 0.9
    """Otherwise, the chance of crossover and not of mutation."""
    mutation: Literal["node", "subtree"] = "node"
    """`node` swaps one symbol, and `subtree` grows a new branch."""
    initial_depth: Annotated[int, Field(ge=2, le=12)] = 6
    """The depth of the deepest first formula. A deeper child survives only by beating the best so far."""
    max_depth: Annotated[int, Field(ge=2, le=60)] = 17
    """No formula may be deeper."""
    fitness: Literal["svm", "llsvm"] = "svm"
    """`svm`, or the paper's low-rank `llsvm`."""
    c: Penalty = 10
    """The C of the `svm` fitness."""
    folds: Annotated[int, Field(ge=2)] = 5
    """The folds of the fitness."""
    statistics_per_fold: bool = False
    """Learn terminals that use labels inside each fold. The paper does not, so its fitness is too high."""
    classes: Annotated[int, Field(ge=2)] | None = None
    """Search on this many random classes; `null` keeps all. The workflow takes 11 if there are over 20."""
    terms: PositiveInt | None = None
    """Search on this many most frequent terms, and weight only those; `null` keeps all. The workflow takes
    3000.
    """

    def share_done(self, record: Mapping[str, Any]) -> float:
        return (record["generation"] + 1) / (self.generations + 1)

    def cost(self, size: Size) -> Cost:
        n = size.rows * min(1, (self.classes or size.classes) / size.classes)
        terms = min(size.columns, self.terms or size.columns)
        seconds = (n * terms * (n * 8e-12 + 4e-9) + 2e-4) * self.population * (self.generations + 1)
        return Cost(seconds, size.rows * size.columns * 1e-5 + n * terms * 4e-5, n * (n + terms) * 8e-6)


class PartSettings(Settings):
    """The settings of the searches whose candidates have several parts."""

    evaluations: PositiveInt = 720
    """The budget: how many candidates are looked at."""
    patience: PositiveInt = 10
    """Stop after this many generations without progress."""
    population: PositiveInt = 8
    """How many candidates are kept from one generation to the next."""
    children: PositiveInt = 24
    """How many candidates are bred in a generation."""
    promoted: PositiveInt = 6
    """The most children of a generation that are judged on all rows."""
    max_formulas: PositiveInt = 5
    """The most parts that a candidate may have."""
    max_nodes: Annotated[int, Field(ge=5, le=200)] = 10
    """The most symbols and numbers that a part may have."""
    max_rows: Annotated[int, Field(ge=100, le=MOST_GRAM_ROWS)] = 2500
    """With more training rows, the search takes a subset of this size."""
    size_cost: Annotated[float, Field(ge=0)] = 0.0003
    """The fitness that each symbol or number must earn."""
    without: tuple[str, ...] = ()
    """Terminals and operators that evolved formulas may not use."""

    @field_validator("without")
    @classmethod
    def _known_symbols(cls, symbols: tuple[str, ...]) -> tuple[str, ...]:
        return known(symbols, [name for name in (*TERMINALS, *OPERATORS) if name not in _ESSENTIAL], "symbol")

    def share_done(self, record: Mapping[str, Any]) -> float:
        return min(1, record["evaluations"] / self.evaluations)


class RobustSettings(PartSettings):
    finalists: PositiveInt = 3
    """How many standard schemes the real SVM sets against the winner."""
    folds: Annotated[int, Field(ge=2)] = 5
    """The folds of that final choice."""

    def cost(self, size: Size) -> Cost:
        n, terms = min(size.rows, self.max_rows), size.columns
        seconds = (self.evaluations + 100) / 820 * (n * terms * (n * 3e-9 + 2.5e-6) + n**3 * 5e-9 + 1.5)
        memory = size.rows * terms * 1e-5 + min(n * n * 5e-4, 810) + n * terms * 3e-5
        return Cost(seconds, memory, n * terms * 4.5e-5 + n * n * 2e-5)


class ChannelSettings(PartSettings):
    evaluations: PositiveInt = 120
    patience: PositiveInt = 3
    population: PositiveInt = 4
    children: PositiveInt = 10
    promoted: PositiveInt = 2
    max_formulas: PositiveInt = 14
    folds: Annotated[int, Field(ge=2, le=20)] = 4
    """So many searches share the budget. Each misses one fold of the training groups, and is judged on it."""
    max_rows: Annotated[int, Field(ge=100, le=MOST_GRAM_ROWS)] = MOST_CHOOSING_ROWS
    size_cost: Annotated[float, Field(ge=0)] = 0.0001

    def cost(self, sizes: Sequence[Size]) -> Cost:
        n, widths = min(sizes[0].rows, self.max_rows), [size.columns for size in sizes]
        kernels = 3 * len(sizes) + self.evaluations / 2
        seconds = kernels * (n * fmean(widths) * (n * 6e-12 + 6e-9) + n**3 * 1e-10 + 0.02)
        memory = min(n * n * 4e-4, 600) + n * n * (len(sizes) * 1e-5 + 2e-4)
        return Cost(seconds, memory, n * max(widths) * 5e-6 + n * n * 3e-5)


class RuleSettings(PartSettings):
    source: Source
    evaluations: PositiveInt = 800
    patience: PositiveInt = 6
    promoted: PositiveInt = 8
    max_formulas: PositiveInt = 4
    max_names: PositiveInt = 8

    def cost(self, sizes: Sequence[Size]) -> Cost:
        rows, size = min(sizes[0].rows, self.max_rows), sizes[0]
        return Cost(0.5 + rows * size.classes * 1e-4, size.rows * size.columns * 5e-5, is_serial=True)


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
