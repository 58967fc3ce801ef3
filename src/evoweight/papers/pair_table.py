"""Counts coded by their distinct pairs of term and count, which are all that a paper's formula depends on."""

from collections.abc import Mapping

import numpy as np

from evoweight.methods.solvers.linear_model import square_lengths, unit_scale
from evoweight.papers import pair_program
from evoweight.support.compiled import kernel
from evoweight.weighting.counts import Counts, dense
from evoweight.weighting.formula import Formula

# Smaller weights change no sum, and their products would be slow subnormal numbers.
_NEGLIGIBLE = 1e-18
_SIZE_BITS = (1 << 63) - 1


class PairTable:
    def __init__(self, counts: Counts) -> None:
        self.shape = counts.shape
        self.codes = np.empty(counts.shape, np.uint32)
        distinct, pairs = [], 0
        for term, column in enumerate(dense(counts).T):
            values, codes = np.unique(column, return_inverse=True)
            self.codes[:, term] = codes + pairs
            distinct.append(values)
            pairs += len(values)
        self._term_of_pair = np.repeat(np.arange(len(distinct), dtype=np.uint32), list(map(len, distinct)))
        self._counts, count_of_pair = np.unique(np.concatenate(distinct), return_inverse=True)
        self._count_of_pair = count_of_pair.astype(np.uint32)

    def terminals(self, statistics: Mapping[str, np.ndarray]) -> np.ndarray:
        """The statistics in the form that `evaluate` takes."""
        return np.array(
            [np.broadcast_to(statistics[name], self.shape[1]) for name in pair_program.STATISTICS]
        )

    def evaluate(self, formula: Formula, terminals: np.ndarray) -> np.ndarray | None:
        """One float32 a pair, with a peak of 1. None if the formula overflows or gives all rows the same."""
        values, scaled = np.empty(len(self._term_of_pair)), np.empty(len(self._term_of_pair), np.float32)
        program = pair_program.program_of(formula)
        pair_program.run(program, terminals, self._counts, self._term_of_pair, self._count_of_pair, values)
        return scaled if _scale(values, self._term_of_pair, scaled) else None

    def fill(self, values: np.ndarray, norm: str, out: np.ndarray) -> None:
        """Write the normalised rows into `out`, a `row_buffer`."""
        _gather(values, self.codes, norm == "l2", out)
        if norm != "l2":
            rows = out[:, : self.shape[1]].astype(np.float64)
            if norm == "l1":
                rows /= np.maximum(np.abs(rows).sum(axis=1, keepdims=True), 1e-300)
            out[:, : self.shape[1]] = rows * unit_scale(square_lengths(rows))


@kernel("b1(f8[::1], u4[::1], f4[::1])")
def _scale(values: np.ndarray, term_of_pair: np.ndarray, out: np.ndarray) -> bool:
    """Divide by the peak; return whether all is finite, and some term's weight changes with its count."""
    # As integers, sizes keep their order and NaN is the largest, and the loop vectorises.
    bits, largest = values.view(np.int64), 0
    for k in range(len(bits)):
        largest = max(largest, bits[k] & _SIZE_BITS)
    peak = np.array([largest]).view(np.float64)[0]
    if not 1e-300 < peak < np.inf:
        return False
    for k in range(len(values)):
        out[k] = values[k] / peak
    for k in range(1, len(out)):  # noqa: SIM110  Numba has no generator expressions.
        if out[k] != out[k - 1] and term_of_pair[k] == term_of_pair[k - 1]:
            return True
    return False


@kernel("void(f4[::1], u4[:, ::1], b1, f4[:, ::1])")
def _gather(values: np.ndarray, codes: np.ndarray, unit_length: bool, out: np.ndarray) -> None:
    for i in range(len(codes)):
        row, row_codes, square = out[i], codes[i], 0.0
        row[len(row_codes) :] = 0
        for k in range(len(row_codes)):
            row[k] = values[row_codes[k]]
        if not unit_length:
            continue
        for k in range(len(row_codes)):
            square += np.float64(row[k]) ** 2
        factor = np.float32(1 / np.sqrt(square) if square > 1e-74 else 0)
        for k in range(len(row_codes)):
            value = row[k] * factor
            row[k] = value if abs(value) > np.float32(_NEGLIGIBLE) else np.float32(0)
