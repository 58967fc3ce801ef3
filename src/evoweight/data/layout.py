"""Which word, pyramid level and cell each term stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveInt

from evoweight.support.errors import InputError

MOST_TERMS = 5_000_000

Grids = Annotated[tuple[PositiveInt | tuple[PositiveInt, PositiveInt], ...], Field(min_length=1)]


@dataclass(frozen=True)
class Layout:
    """Terms run by level, then by cell (row by row), then by word. A row holds each term's count first."""

    words: int
    grids: tuple[tuple[int, int], ...] = ((1, 1),)
    """Rows and columns of each level."""
    components: tuple[tuple[str, int], ...] = ()
    """What follows the counts: a terminal of the language, and how many values it has for each term."""

    def __post_init__(self) -> None:
        if self.width > MOST_TERMS:
            raise InputError(
                f"{self.words:,} words in {self.cells:,} cell(s) give {self.width:,} values a sample, and "
                f"the limit is {MOST_TERMS:,}. Take fewer 'words', or coarser 'grids'."
            )

    @classmethod
    def of(cls, given: "Layout | Mapping[str, Any] | None", terms: int | None = None) -> "Layout":
        """The layout of a mapping such as `{"words": 600, "grids": [2, 4]}`.

        Without a layout, each of the terms is a word.
        """
        if isinstance(given, Mapping):
            if set(given) - {"components"} != {"words", "grids"}:
                raise InputError(f"layout needs exactly the keys 'words' and 'grids', not {list(given)}")
            shapes = (np.broadcast_to(grid, 2) for grid in given["grids"])
            grids = tuple((int(rows), int(columns)) for rows, columns in shapes)
            given = cls(int(given["words"]), grids, tuple(map(tuple, given.get("components", ()))))
        layout = given or cls(terms or 0)
        if terms is not None and layout.width != terms:
            raise InputError(f"the layout describes {layout.width} terms, but the counts have {terms}")
        return layout

    @property
    def cells(self) -> int:
        return sum(rows * columns for rows, columns in self.grids)

    @property
    def terms(self) -> int:
        return self.words * self.cells

    @property
    def width(self) -> int:
        return self.terms * (1 + sum(size for _, size in self.components))

    @property
    def planes(self) -> dict[str, slice]:
        """Where each component lies in a row that is shaped (planes, cells, words)."""
        ends = accumulate((size for _, size in self.components), initial=1)
        return {name: slice(*span) for (name, _), span in zip(self.components, pairwise(ends), strict=True)}

    def term_table(self) -> dict[str, np.ndarray]:
        """The word, level and cell of every term."""
        sizes = [rows * columns for rows, columns in self.grids]
        return {
            "word": np.tile(np.arange(self.words), self.cells),
            "level": np.repeat(np.arange(len(sizes)), np.multiply(sizes, self.words)),
            "cell": np.repeat(np.concatenate([np.arange(size) for size in sizes]), self.words),
        }

    def term_names(self) -> list[str]:
        if self.cells == 1:
            return [f"word{word}" for word in range(self.words)]
        return [
            "word{}_level{}_cell{}".format(*term) for term in zip(*self.term_table().values(), strict=True)
        ]

    def cells_of(self, positions: np.ndarray) -> np.ndarray:
        """The cell of each position in [0, 1], as (levels, descriptors).

        Cells are numbered through all levels.
        """
        levels, first = [], 0
        for rows, columns in self.grids:
            column = np.minimum((positions[:, 0] * columns).astype(np.intp), columns - 1)
            row = np.minimum((positions[:, 1] * rows).astype(np.intp), rows - 1)
            levels.append(first + row * columns + column)
            first += rows * columns
        return np.array(levels)

    def count(self, words: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """The counts of one sample, from its descriptors' words and positions."""
        terms = self.cells_of(positions) * self.words + words
        return np.bincount(terms.ravel(), minlength=self.terms).astype(np.int32)
