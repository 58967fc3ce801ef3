"""From raw columns, with categories and gaps, to numbers that span 0 to 1 on the training rows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from evoweight.support.errors import InputError

_MOST_LEVELS = 100
# Far enough out to be an outlier to every member, and near enough to square in float32.
_FARTHEST = 1e6


def as_cells(X: Any) -> Any:
    """NumPy would turn a list that mixes numbers and text into text throughout."""
    if scipy.sparse.issparse(X):
        return X.toarray()
    return np.array(X, object) if isinstance(X, list) and np.asarray(X).dtype.kind == "U" else X


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell) in ("", "nan", "<NA>")


def _level(cell: Any) -> str:
    """1, 1.0 and "1" are one category."""
    try:
        return "" if _is_missing(cell) else repr(float(cell))
    except ValueError:
        return str(cell)


def _numbers(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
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

    @classmethod
    def learn(cls, X: np.ndarray) -> "ColumnCoding":
        levels = {}
        for at, column in enumerate(X.T) if X.dtype.kind in "OU" else ():
            if any(isinstance(cell, str) for cell in column):
                common = Counter(filter(None, map(_level, column))).most_common(_MOST_LEVELS)
                levels[str(at)] = tuple(sorted(level for level, _ in common)) or ("?",)
        numeric = np.array([at for at in range(X.shape[1]) if str(at) not in levels], np.int64)
        numbers = _numbers(X, numeric)
        gaps = np.isnan(numbers)
        numbers[:, gaps.all(axis=0)] = 0
        lows = np.nanmin(numbers, axis=0)
        spans = np.nanmax(numbers, axis=0) - lows
        scales = np.divide(1, spans, out=np.zeros_like(spans), where=spans > 1e-300)
        medians = np.nanmedian(numbers, axis=0) if len(numeric) else lows
        return cls(levels, numeric, medians, lows, scales, np.flatnonzero(gaps.any(axis=0)))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1] != (width := len(self.numeric) + len(self.levels)):
            raise InputError(f"there are {X.shape[1]} columns, but training had {width}")
        numbers = _numbers(X, self.numeric)
        gaps = np.isnan(numbers)
        scaled = (np.where(gaps, self.medians, numbers) - self.lows) * self.scales
        categories = (
            np.array(list(map(_level, X[:, int(at)])))[:, None] == np.array(levels)
            for at, levels in self.levels.items()
        )
        return np.hstack([np.clip(scaled, -_FARTHEST, _FARTHEST), gaps[:, self.gappy], *categories])
