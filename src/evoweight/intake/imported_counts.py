"""A count matrix made elsewhere, with whatever its file says of its rows and terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from evoweight.vocabulary.layout import Layout

_MOST_CELLS_NAMED = 20
_MISSING = "the count is missing. If these are measurements and not counts, use the features 'table'"


@dataclass(kw_only=True)
class ImportedRows:
    """A file of many samples."""

    about_rows: dict[str, Sequence[str]] = field(default_factory=dict)
    """Any of `sample`, `label`, `group` and `split`."""
    row_numbers: Sequence[int] = ()
    """Where the rows stand in the file, if not at 1, 2, 3 and so on."""
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        raise NotImplementedError

    def __bool__(self) -> bool:
        return True

    def row_number(self, row: int) -> int:
        return self.row_numbers[row] if self.row_numbers else row + 1

    @property
    def names(self) -> Sequence[str]:
        return self.about_rows.get("sample") or [str(row + 1) for row in range(len(self))]


@dataclass
class ImportedCounts(ImportedRows):
    counts: sparse.csr_array
    terms: Sequence[str] = ()
    """Their names, if the file has them."""
    lists_only_used_terms: bool = False
    layout: Layout | None = None

    def __len__(self) -> int:
        return self.counts.shape[0]

    def bad_cells(self) -> list[str]:
        places = np.flatnonzero(~(np.isfinite(self.counts.data) & (self.counts.data >= 0)))
        found = []
        for place in places[:_MOST_CELLS_NAMED]:
            row, column = np.searchsorted(self.counts.indptr, place, "right") - 1, self.counts.indices[place]
            name, value = f"'{self.terms[column]}'" if self.terms else column + 1, self.counts.data[place]
            problem = _MISSING if np.isnan(value) else f"{value:g} is not a count"
            found.append(f"row {self.row_number(int(row))}, column {name}: {problem}")
        return found + [f"and {len(places) - len(found)} more such cells"] * (len(places) > len(found))
