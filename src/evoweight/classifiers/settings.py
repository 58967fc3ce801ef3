"""Settings of the SVM that scores every weighting."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from evoweight.strict import Settings

MOST_GRAM_ROWS = 8000
"""Past this, a Gram matrix (4 bytes x rows squared) gives way to the primal solver."""

Cost = Annotated[float, Field(ge=1e-4, le=1e4)]


class ScoringSettings(Settings):
    c_grid: Annotated[tuple[Cost, ...], Field(min_length=1)] = (0.1, 0.3, 1, 3, 10, 30, 100)
    folds: Annotated[int, Field(ge=2)] = 5
    seed: NonNegativeInt = 0
