"""The Gram matrix of one formula's weights. Those of formulas side by side just add up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evoweight.search.problem import Problem
from evoweight.weighting.counts import dense, row_slices
from evoweight.weighting.formula import Formula
from evoweight.weighting.scope import Scope
from evoweight.weighting.terminals import depends_on_sample

# Chunks stay in cache, and yet are large enough that threads seldom wait for the GIL.
_ENTRIES_PER_CHUNK = 1 << 17
# Below this, float32 rounding of the Gram matrix would drown what tells the rows apart.
_LEAST_VARIANCE_SHARE = 1e-4


class Block(NamedTuple):
    gram: np.ndarray
    variance: float
    absolute_sums: np.ndarray
    """Of each row; only if rows are normalised by them."""


class Blocks:
    def __init__(self, problem: Problem, statistics: Sequence[Mapping[str, np.ndarray]]) -> None:
        self._problem = problem
        chunks = [
            (rows, dense(problem.counts[rows]).astype(np.float32))
            for rows in row_slices(problem.counts.shape, _ENTRIES_PER_CHUNK)
        ]
        self._scopes = [
            [(rows, Scope(counts, of_view, problem.layout)) for rows, counts in chunks]
            for of_view in statistics
        ]

    def __call__(self, formula: Formula, view: int) -> Block | None:
        """None if the formula overflows, or gives all rows nearly the same weights."""
        if not depends_on_sample(formula.nodes):
            return None
        rows, layout = np.empty((0, 0), np.float32), self._problem.layout
        for at, scope in self._scopes[view]:
            values = scope.values(formula)
            if not rows.size:
                rows = np.empty((len(self._problem.classes), values[0].size), np.float32)
            rows[at] = values.reshape(len(values), -1)
        # A formula that is the same in every cell is computed for one, and counted for all.
        copies = layout.terms // rows.shape[1]
        with np.errstate(all="ignore"):
            gram = rows @ rows.T
            square = gram.diagonal().mean(dtype=np.float64)
            if not 1e-20 < square < 1e20:
                return None
            gram *= np.float32(copies)
        variance = copies * square - gram.mean(dtype=np.float64)
        sums = copies * np.abs(rows).sum(axis=1) if self._problem.weighting.normalise == "l1" else np.empty(0)
        return Block(gram, variance, sums) if variance > _LEAST_VARIANCE_SHARE * copies * square else None
