"""Pools the rows of each group into one row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from evoweight.encoders.features import Features
from evoweight.encoders.stored_rows import StoredRows
from evoweight.weighting.counts import LARGE_BLOCK, row_slices


class UnitMeans:
    """It takes the rows a batch at a time, and keeps only the sums of words."""

    def __init__(self, units: np.ndarray) -> None:
        shares, rows = 1 / np.bincount(units)[units], np.arange(len(units))
        self._units, self._shares = units, scipy.sparse.csc_array((shares.astype(np.float32), (units, rows)))
        self._done, self._channels, self._kept = 0, dict[str, Features](), dict[str, Any]()

    def add(self, channels: Mapping[str, Features]) -> "UnitMeans":
        for name, features in channels.items():
            values, self._channels[name] = features.values, replace(features, values=None)
            if not (features.layout or isinstance(values, StoredRows)):
                self._kept.setdefault(name, []).append(values)
            elif scipy.sparse.issparse(values):
                shares = self._shares[:, self._done : self._done + values.shape[0]]
                self._kept[name] = scipy.sparse.csr_array(shares @ values) + self._kept.get(name, 0)
            else:
                self._add_dense(name, values)
        self._done += values.shape[0]
        return self

    def channels(self) -> dict[str, Features]:
        return {
            name: replace(
                self._channels[name],
                values=self._of_cells(np.vstack(kept)) if isinstance(kept, list) else kept,
            )
            for name, kept in self._kept.items()
        }

    def _add_dense(self, name: str, values: Any) -> None:
        if name not in self._kept:
            self._kept[name] = np.zeros((self._shares.shape[0], values.shape[1]), np.float32)
        for at in row_slices(values.shape, LARGE_BLOCK):
            rows = self._done + np.arange(values.shape[0])[at]
            present = np.unique(self._units[rows])
            self._kept[name][present] += self._shares[:, rows].toarray()[present] @ values[at].astype(
                np.float32
            )

    def _of_cells(self, cells: np.ndarray) -> np.ndarray:
        """The mean of the known numbers, and the commonest category."""
        is_text = np.array(
            [cells.dtype.kind in "OU" and any(isinstance(c, str) for c in of) for of in cells.T]
        )
        numbers = cells[:, ~is_text].astype(float)
        sums, known = self._shares @ np.nan_to_num(numbers), self._shares @ (~np.isnan(numbers)).astype(float)
        pooled = np.empty((len(sums), len(is_text)), object if is_text.any() else float)
        pooled[:, ~is_text] = sums / np.where(known > 0, known, np.nan)
        members = np.split(np.argsort(self._units, kind="stable"), np.cumsum(np.bincount(self._units))[:-1])
        for at in np.flatnonzero(is_text):
            pooled[:, at] = [Counter(cells[rows, at]).most_common(1)[0][0] for rows in members]
        return pooled
