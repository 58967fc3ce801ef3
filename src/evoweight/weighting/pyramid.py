"""How the operators that know the pyramid mix a word's values across cells."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evoweight.data.layout import Layout


class _Cell(NamedTuple):
    level: int
    row: int
    column: int
    columns: int


_RELATED: dict[str, Callable[[_Cell, _Cell], bool]] = {
    "row": lambda a, b: a.row == b.row,
    "column": lambda a, b: a.column == b.column,
    "near": lambda a, b: abs(a.row - b.row) + abs(a.column - b.column) == 1,
    "mirror": lambda a, b: a.row == b.row and a.column + b.column == a.columns - 1,
}
RELATIONS = tuple(_RELATED)


@lru_cache(maxsize=64)
def _mixing(relation: str, layout: Layout) -> np.ndarray:
    cells = [
        _Cell(level, row, column, columns)
        for level, (rows, columns) in enumerate(layout.grids)
        for row, column in np.ndindex(rows, columns)
    ]
    related = np.array([[a.level == b.level and _RELATED[relation](a, b) for b in cells] for a in cells])
    # A cell that is a whole level has no neighbours, and stands for them itself.
    related |= np.diag(~related.any(axis=1))
    return related / related.sum(axis=1, keepdims=True)


def mean_of_related(relation: str, values: np.ndarray, layout: Layout) -> np.ndarray:
    """For each cell of `values` (rows, cells, words), the mean over the related cells of its level."""
    return values if values.shape[-2] == 1 else _mixing(relation, layout).astype(values.dtype) @ values


def cell_areas(layout: Layout) -> np.ndarray:
    sizes = np.array([rows * columns for rows, columns in layout.grids])
    return np.repeat(1 / sizes, sizes)
