"""A file of many samples, with whatever it says of its rows and columns."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import xxhash

from evoweight.data.layout import Layout
from evoweight.data.media.kinds import Finding
from evoweight.support.errors import Notice

MOST_CELLS_NAMED = 20
_TELLING_COLUMNS, _RARE = 100, 1e-3
_MISSING = "the count is missing. If these are measurements and not counts, use the features 'table'"


@dataclass
class ImportedRows:
    kind: ClassVar[str]
    values: Any
    terms: Sequence[str] = ()
    """The names of the counts' columns, if the file has them."""
    layout: Layout | None = None
    form: dict[str, Any] = field(default_factory=dict)
    """What a model needs to read another file the same way."""
    about_rows: dict[str, Sequence[str]] = field(default_factory=dict)
    """Any of `sample`, `label`, `group`, `split` and `fold`."""
    further: dict[str, list[str]] = field(default_factory=dict)
    """By header, the columns that are neither those nor data."""
    separator: str = ""
    roles: str = ""
    """What each column is taken for."""
    row_numbers: Sequence[int] = ()
    """Where the rows stand in the file, if not at 1, 2, 3 and so on."""
    vocabulary_rows: Sequence[int] = ()
    """The rows that its words are known to be learned from."""
    problems: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def row_number(self, row: int) -> int:
        return self.row_numbers[row] if self.row_numbers else row + 1

    @property
    def names(self) -> Sequence[str]:
        """Rows of one id are told apart by their number."""
        ids = self.about_rows.get("sample") or [str(row + 1) for row in range(self.values.shape[0])]
        times = Counter(ids)
        return [
            name if times[name] == 1 else f"{name} (row {self.row_number(at)})" for at, name in enumerate(ids)
        ]

    @property
    def is_coarse(self) -> bool:
        """Whether different samples are likely to have equal rows, as in a table of a few scores."""
        chances = (
            np.square(np.array(list(Counter(cells).values())) / len(cells)).sum() for cells in self._columns()
        )
        return bool(math.prod(chances) * self.values.shape[0] ** 2 / 2 > _RARE)

    def _columns(self) -> Iterator[list[Any]]:
        raise NotImplementedError

    def seen(self, row: int) -> Finding:
        raise NotImplementedError


class ImportedTable(ImportedRows):
    """The values are floats, or objects if some are text. A gap is NaN, or an empty text."""

    kind = "table"

    def _columns(self) -> Iterator[list[Any]]:
        return (list(map(repr, column.tolist())) for column in self.values.T[:_TELLING_COLUMNS])

    def seen(self, row: int) -> Finding:
        cells = self.values[row].tolist()
        digest = xxhash.xxh3_128_hexdigest(repr(cells).encode())
        return Finding(digest=digest, blank=all(cell == "" or cell != cell for cell in cells))


@dataclass
class ImportedCounts(ImportedRows):
    kind = "counts"
    lists_only_used_terms: bool = False

    def _columns(self) -> Iterator[list[Any]]:
        commonest = np.argsort(-np.bincount(self.values.indices, minlength=1))[:_TELLING_COLUMNS]
        return iter(self.values[:, commonest].toarray().T.tolist())

    def seen(self, row: int) -> Finding:
        stretch = slice(*self.values.indptr[row : row + 2])
        counts, terms = self.values.data[stretch].astype(float), self.values.indices[stretch].astype(np.int64)
        digest = xxhash.xxh3_128_hexdigest(counts[counts != 0].tobytes() + terms[counts != 0].tobytes())
        return Finding(digest=digest, blank=not counts.any())

    def bad_cells(self) -> list[str]:
        places = np.flatnonzero(~(np.isfinite(self.values.data) & (self.values.data >= 0)))
        problems = []
        for place in places[:MOST_CELLS_NAMED]:
            row, column = np.searchsorted(self.values.indptr, place, "right") - 1, self.values.indices[place]
            name, value = f"'{self.terms[column]}'" if self.terms else column + 1, self.values.data[place]
            problem = _MISSING if np.isnan(value) else f"{value:g} is not a count"
            problems.append(f"row {self.row_number(int(row))}, column {name}: {problem}")
        more = len(places) - len(problems)
        return [*problems, f"and {more} more such cells"] if more else problems
