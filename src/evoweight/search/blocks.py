"""The Gram matrix of one part's weights. Those of parts side by side just add up."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from evoweight.data.layout import Layout
from evoweight.methods.covariates import factor_values
from evoweight.methods.method import Channels
from evoweight.methods.solvers.gaussian_maps import kernel_scaling, likeness
from evoweight.weighting.counts import dense, row_slices
from evoweight.weighting.mixture import Part
from evoweight.weighting.scope import Scope
from evoweight.weighting.terminals import depends_on_sample

# Chunks stay in cache, and yet are large enough that threads seldom wait for the GIL.
_ENTRIES_PER_CHUNK = 1 << 17
# Below this, float32 rounding of the Gram matrix would drown what tells the rows apart.
_LEAST_VARIANCE_SHARE = 1e-4

Statistics = Mapping[str, Mapping[str, np.ndarray]]
"""By channel, and then by name."""


class Block(NamedTuple):
    gram: np.ndarray
    variance: float
    absolute_sums: np.ndarray | None
    """Each row's sum of absolute values, if rows are normalised by that."""

    def of_rows(self, rows: np.ndarray) -> "Block":
        sums = None if self.absolute_sums is None else self.absolute_sums[rows]
        return Block(self.gram[rows][:, rows], self.variance, sums)


class Blocks:
    """`norm` is what the joined rows will get. With None, each part of words is scaled to unit length."""

    def __init__(
        self, channels: Channels, rows: np.ndarray, views: Sequence[Statistics], norm: str | None
    ) -> None:
        self._channels, self._rows, self._views, self.norm = channels, rows, views, norm
        self._kept_chunks = cache(lambda channel: list(self._chunks(channel)))
        self._kept_scopes = cache(
            lambda channel, view: list(self._scopes(self._kept_chunks(channel), channel, view))
        )

    def of_rows(self, rows: np.ndarray) -> "Blocks":
        return Blocks(self._channels, self._rows[rows], self._views, self.norm)

    def __call__(self, part: Part, view: int) -> Block | None:
        """The part's block, or None if the formula overflows, or gives all rows nearly the same weights."""
        if not depends_on_sample(part.formula.nodes):
            return None
        layout, (rows, copies) = self._channels[part.channel].layout, self._weights(part, view)
        with np.errstate(all="ignore"):
            squares = np.einsum("ij,ij->i", rows, rows)
            if not 1e-20 < squares.mean(dtype=np.float64) < 1e20:
                return None
            if not layout:
                rows -= rows.mean(axis=0)
            elif not self.norm:
                rows /= np.sqrt(np.where(squares > 0, copies * squares, 1))[:, None]
        gram = _gaussian(np.tile(rows, copies)) if part.gaussian else rows @ rows.T * np.float32(copies)
        if part.factor:
            gram = _times(gram, factor_values(self._channels, part.factor)[self._rows])
        square = gram.diagonal().mean(dtype=np.float64)
        variance = square - gram.mean(dtype=np.float64)
        sums = copies * np.abs(rows).sum(axis=1) if self.norm == "l1" else None
        return Block(gram, variance, sums) if variance > _LEAST_VARIANCE_SHARE * square else None

    def _weights(self, part: Part, view: int) -> tuple[np.ndarray, int]:
        """A formula that is the same in every cell is computed for one. The number is of such copies."""
        rows, layout = np.empty((0, 0), np.float32), self._layout(part.channel)
        # Residuals are too large to keep.
        scopes = (
            self._scopes(self._chunks(part.channel), part.channel, view)
            if layout.components
            else self._kept_scopes(part.channel, view)
        )
        for at, scope in scopes:
            values = np.moveaxis(scope.values(part.formula), -3, 0)
            if not rows.size:
                rows = np.empty((len(self._rows), *values.shape[1:]), np.float32)
            rows[at] = values
        return rows.reshape(len(rows), -1), layout.terms // (rows.shape[-2] * rows.shape[-1])

    def _layout(self, channel: str) -> Layout:
        features = self._channels[channel]
        return features.layout or Layout(features.values.shape[1])

    def _chunks(self, channel: str) -> Iterable[tuple[slice, np.ndarray]]:
        values = self._channels[channel].values
        for at in row_slices((len(self._rows), values.shape[1]), _ENTRIES_PER_CHUNK):
            yield at, dense(values[self._rows[at]], np.float32)

    def _scopes(
        self, chunks: Iterable[tuple[slice, np.ndarray]], channel: str, view: int
    ) -> Iterable[tuple[slice, Scope]]:
        statistics = self._views[view].get(channel, {})
        return ((at, Scope(counts, statistics, self._layout(channel))) for at, counts in chunks)


def _gaussian(rows: np.ndarray) -> np.ndarray:
    """The exact kernel, which the model's random features come close to."""
    precise = rows.astype(np.float64)
    scaled = precise @ kernel_scaling(precise)
    return likeness(scaled, scaled, 0.5).astype(np.float32)


def _times(gram: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """The centred kernel, times the linear one of a covariate. It holds only what the two do together."""
    means = gram.mean(axis=1)
    return (gram - means - means[:, None] + means.mean()) * (factor @ factor.T)
