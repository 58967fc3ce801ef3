"""Evaluates a formula over the paper's terminals once for each distinct pair of term and count."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evoweight.compiled import kernel
from evoweight.weighting.counts import Counts, dense
from evoweight.weighting.formula import Formula, Node
from evoweight.weighting.operators import OPERATORS

_BY_TERM, _BY_COUNT = 1, 2
_BY_PAIR = _BY_TERM | _BY_COUNT
_PRODUCTS = {"TFIDF": "IDF", "TFRF": "RF"}
# Smaller weights change no sum, and their products would be slow subnormal numbers.
_NEGLIGIBLE = 1e-18


class _Value(NamedTuple):
    array: np.ndarray
    varies: int
    """Subtrees that vary only by term or only by count stay short until they meet."""


class PairTable:
    def __init__(self, counts: Counts) -> None:
        rows, terms = counts.shape
        self._codes = np.empty((rows, terms), np.uint32)
        distinct, pairs = [], 0
        for term, column in enumerate(dense(counts).T):
            values, codes = np.unique(column, return_inverse=True)
            self._codes[:, term] = codes + pairs
            distinct.append(values)
            pairs += len(values)
        self._pairs_per_term = np.array([len(values) for values in distinct])
        self._pair_counts = np.concatenate(distinct)
        self._counts, self._count_of_pair = np.unique(self._pair_counts, return_inverse=True)
        self.shape = (rows, terms)

    def terminals(self, statistics: Mapping[str, np.ndarray]) -> dict[str, _Value]:
        """The terminals' values, to pass to `evaluate`."""
        values = {name: _Value(array, _BY_TERM * array.ndim) for name, array in statistics.items()}
        for name, factor in _PRODUCTS.items():
            values[name] = _Value(self._pair_counts * self._widened(values[factor]), _BY_PAIR)
        return values | {"TF": _Value(self._counts, _BY_COUNT)}

    def evaluate(self, formula: Formula, terminals: Mapping[str, _Value]) -> np.ndarray | None:
        """One float32 a pair, with a peak of 1. None if the formula overflows or gives all rows the same."""

        def leaf(node: Node) -> _Value:
            return terminals[node] if isinstance(node, str) else _Value(np.asarray(node), 0)

        def combine(name: str, operands: list[_Value]) -> _Value:
            varies = operands[0].varies | operands[-1].varies
            arrays = (self._widened(value) if varies == _BY_PAIR else value.array for value in operands)
            return _Value(OPERATORS[name].apply(*arrays), varies)

        with np.errstate(all="ignore"):
            result = formula.fold(leaf, combine)
        if not result.varies & _BY_COUNT:
            return None
        values = self._widened(result)
        peak = max(values.max(), -values.min())
        if not 0 < peak < np.inf:
            return None
        scaled = np.empty(len(values), np.float32)
        return scaled if _scale(values, peak, self._pairs_per_term, scaled) else None

    def fill(self, values: np.ndarray, norm: str, out: np.ndarray) -> None:
        """Write the normalised rows into `out`, which has a spare last column."""
        sizes = _gather(values, self._codes, norm == "l1", out)
        if norm != "l2":
            # One common factor remains, which gives the rows a mean square length of 1.
            lengths = np.sqrt(np.einsum("ij,ij->i", out[:, :-1], out[:, :-1], dtype=np.float64))
            sizes = np.where(sizes > 0, sizes, 1) if norm == "l1" else np.ones(len(out))
            sizes *= np.sqrt(np.mean(np.square(lengths / sizes)))
        _divide_rows(out, sizes)

    def _widened(self, value: _Value) -> np.ndarray:
        if value.varies == _BY_TERM:
            return np.repeat(value.array, self._pairs_per_term)
        if value.varies == _BY_COUNT:
            return self._pair_counts if value.array is self._counts else value.array.take(self._count_of_pair)
        return value.array


@kernel("b1(f8[::1], f8, i8[::1], f4[::1])")
def _scale(values: np.ndarray, peak: float, pairs_per_term: np.ndarray, out: np.ndarray) -> bool:
    """Divide by the peak; return whether any term's weight changes with its count."""
    for k in range(len(values)):
        out[k] = values[k] / peak
    start = 0
    for pairs in pairs_per_term:
        for k in range(start + 1, start + pairs):
            if out[k] != out[start]:
                return True
        start += pairs
    return False


@kernel("f8[::1](f4[::1], u4[:, ::1], b1, f4[:, ::1])")
def _gather(values: np.ndarray, codes: np.ndarray, l1: bool, out: np.ndarray) -> np.ndarray:
    """Look up each entry's value; return each row's length."""
    sizes = np.empty(len(codes))
    for i in range(len(codes)):
        row, row_codes, size = out[i], codes[i], 0.0
        for k in range(len(row_codes)):
            row[k] = values[row_codes[k]]
        for k in range(len(row_codes)):
            value = np.float64(row[k])
            size += abs(value) if l1 else value * value
        sizes[i] = size if l1 else np.sqrt(size)
    return sizes


@kernel("void(f4[:, ::1], f8[::1])")
def _divide_rows(rows: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(rows)):
        row, factor = rows[i], np.float32(1 / sizes[i] if sizes[i] > 1e-37 else 0)
        for k in range(len(row) - 1):
            value = row[k] * factor
            row[k] = value if abs(value) > np.float32(_NEGLIGIBLE) else np.float32(0)
        row[-1] = 0
