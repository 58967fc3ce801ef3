"""Settings and cost of the SVM that scores every weighting."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from evoweight.support.cost import Cost, Size
from evoweight.support.settings import Settings

MOST_GRAM_ROWS = 8000
"""Past this, a Gram matrix (4 bytes x rows squared) gives way to the primal solver."""

MOST_CHOOSING_ROWS = 2000
"""Past this, shares are chosen on a subset, and the model is fitted to all rows in the primal."""

MOST_FORMULAS = 5
"""How many formulas a search is expected to join."""

Penalty = Annotated[float, Field(ge=1e-4, le=1e4)]


class ScoringSettings(Settings):
    c_grid: Annotated[tuple[Penalty, ...], Field(min_length=1)] = (0.1, 0.3, 1, 3, 10, 30, 100)
    """The values of the SVM's C to try, within 0.0001 to 10000."""
    folds: Annotated[int, Field(ge=2)] = 5
    """The most inner folds that choose C and `best-standard`."""
    seed: NonNegativeInt = 0
    """The seed of those folds."""


def svm_cost(size: Size, formulas: int) -> Cost:
    n, width = min(size.rows, MOST_GRAM_ROWS), size.columns * formulas
    seconds = size.rows * width * 1e-7 + n * n * (size.classes * 6e-8 + width * 3e-11)
    memory = n * width * 9e-6 + n * n * 1e-5 + size.samples * size.columns * 5e-6
    return Cost(seconds, memory, n * n * 2e-6)
