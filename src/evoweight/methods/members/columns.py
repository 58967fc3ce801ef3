"""From raw columns, with categories and gaps, to numbers of one scale."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
import xxhash

from evoweight.methods.aggregates import LEAST_ROWS, are_several
from evoweight.support.errors import InputError

_MOST_LEVELS = 100
_DEVIATIONS_SPANNED = 4
# Far enough out to be an outlier to every member, and near enough to square in float32.
_FARTHEST = 1e6


def as_cells(X: Any) -> Any:
    """NumPy would turn a list that mixes numbers and text into text throughout."""
    if scipy.sparse.issparse(X):
        return X.toarray()
    return np.array(X, object) if isinstance(X, list) and np.asarray(X).dtype.kind == "U" else X


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell) in ("", "nan", "<NA>")


def level_of(cell: Any) -> str:
    """1, 1.0 and "1" are one category."""
    try:
        return "" if _is_missing(cell) else repr(float(cell))
    except ValueError:
        return str(cell)


def _digest(level: str) -> str:
    return xxhash.xxh3_64_hexdigest(level.encode())


def _levels_by_column(X: np.ndarray) -> dict[str, np.ndarray]:
    """The cells of the columns that hold text."""
    columns = enumerate(X.T) if X.dtype.kind in "OU" else ()
    texts = ((at, column) for at, column in columns if any(isinstance(cell, str) for cell in column))
    return {str(at): np.array(list(map(level_of, column))) for at, column in texts}


def _commonest(cells: np.ndarray) -> list[str]:
    return [level for level, _ in Counter(filter(None, cells.tolist())).most_common(_MOST_LEVELS)]


def _summary(column: np.ndarray, groups: np.ndarray | None) -> tuple[float, float, float]:
    """A column's middle, low and scale. All are 0 if it varies in so few rows that they would show."""
    is_known = ~np.isnan(column)
    values, times = np.unique(column[is_known], return_counts=True)
    if len(values) < 2 or not are_several(is_known & (column != values[times.argmax()]), groups):
        return 0, 0, 0
    ordered = np.sort(column[is_known])
    cut = min(2 * len(ordered) // 5, (len(ordered) - LEAST_ROWS) // 2)
    span = _DEVIATIONS_SPANNED * ordered.std()
    middle = ordered[cut : len(ordered) - cut].mean()
    return middle, ordered.mean() - span / 2, 1 / span if span > 1e-300 else 0


def numbers_in(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    cells = X[:, columns]
    if cells.dtype.kind in "OU":
        cells = np.where(np.vectorize(_is_missing, [bool])(cells), np.nan, cells.astype(object))
    try:
        numbers = cells.astype(np.float64)
    except ValueError as error:
        raise InputError(f"a column that held numbers in training now holds text ({error})") from None
    if len(infinite := np.argwhere(np.isinf(numbers))):
        raise InputError(f"row {infinite[0, 0]}, column {columns[infinite[0, 1]]} is infinite")
    return numbers


@dataclass(frozen=True)
class ColumnCoding:
    """A category becomes a column a level. A gap becomes the median, and is marked in a further column."""

    levels: dict[str, tuple[str, ...]]
    """By the number of a column that holds text. Any other level, or none, gives zeros."""
    numeric: np.ndarray
    medians: np.ndarray
    lows: np.ndarray
    scales: np.ndarray
    gappy: np.ndarray
    has_digests: bool = False
    """The levels are kept as one-way digests."""

    @classmethod
    def learn(cls, X: np.ndarray) -> "ColumnCoding":
        """The paper's scaling: from each column's least value to its greatest."""
        levels = {
            at: tuple(sorted(_commonest(cells))) or ("?",) for at, cells in _levels_by_column(X).items()
        }
        numeric = np.array([at for at in range(X.shape[1]) if str(at) not in levels], np.int64)
        numbers = numbers_in(X, numeric)
        gaps = np.isnan(numbers)
        numbers[:, gaps.all(axis=0)] = 0
        lows = np.nanmin(numbers, axis=0)
        spans = np.nanmax(numbers, axis=0) - lows
        scales = np.divide(1, spans, out=np.zeros_like(spans), where=spans > 1e-300)
        medians = np.nanmedian(numbers, axis=0) if len(numeric) else lows
        return cls(levels, numeric, medians, lows, scales, np.flatnonzero(gaps.any(axis=0)))

    @classmethod
    def learn_shareable(cls, X: np.ndarray, groups: np.ndarray | None) -> "ColumnCoding":
        """A coding that holds no row's value and no level's name. Levels that few rows have are left out."""
        levels = {}
        for at, cells in _levels_by_column(X).items():
            common = (level for level in sorted(_commonest(cells)) if are_several(cells == level, groups))
            levels[at] = tuple(map(_digest, common)) or ("?",)
        numeric = np.array([at for at in range(X.shape[1]) if str(at) not in levels], np.int64)
        numbers = numbers_in(X, numeric)
        middles, lows, scales = np.reshape([_summary(column, groups) for column in numbers.T], (-1, 3)).T
        gappy = np.flatnonzero(np.isnan(numbers).any(axis=0))
        return cls(levels, numeric, middles, lows, scales, gappy, has_digests=True)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1] != (width := len(self.numeric) + len(self.levels)):
            raise InputError(f"there are {X.shape[1]} columns, but training had {width}")
        numbers = numbers_in(X, self.numeric)
        gaps = np.isnan(numbers)
        scaled = (np.where(gaps, self.medians, numbers) - self.lows) * self.scales
        categories = (
            self._as_kept(X[:, int(at)])[:, None] == np.array(levels) for at, levels in self.levels.items()
        )
        return np.hstack([np.clip(scaled, -_FARTHEST, _FARTHEST), gaps[:, self.gappy], *categories])

    def _as_kept(self, cells: np.ndarray) -> np.ndarray:
        levels = map(level_of, cells)
        return np.array(list(map(_digest, levels) if self.has_digests else levels))
