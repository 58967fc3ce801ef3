"""Pillow's bicubic resampling, for all bands at once. Its own takes floats a band at a time, and slowly."""

from functools import lru_cache

import numpy as np

from evoweight.support.compiled import kernel


def resized(pixels: np.ndarray, height: int) -> np.ndarray:
    """It keeps its proportions, and stays within 0 and 1."""
    width = max(1, round(pixels.shape[1] * height / len(pixels)))
    rows = np.require(pixels.reshape(len(pixels), -1), np.float32, ["C", "W"])
    rows = _weighted_rows(rows, *_weights(len(pixels), height))
    columns = _weighted_rows(rows.T.copy().reshape(pixels.shape[1], -1), *_weights(pixels.shape[1], width))
    return columns.reshape(-1, height).T.copy().clip(0, 1).reshape(height, width, *pixels.shape[2:])


@lru_cache(256)
def _weights(old: int, new: int) -> tuple[np.ndarray, np.ndarray]:
    """For each new row, the old ones that it is made of, and their weights by Keys's cubic."""
    centres, stretch = (np.arange(new)[:, None] + 0.5) * old / new, max(1, old / new)
    places = np.floor(centres - 2 * stretch + 0.5).astype(np.int64) + np.arange(int(4 * stretch) + 1)
    gaps = abs(places + 0.5 - centres) / stretch
    weights = np.where(gaps < 1, (1.5 * gaps - 2.5) * gaps**2 + 1, ((2.5 - gaps / 2) * gaps - 4) * gaps + 2)
    weights *= (gaps < 2) & (places >= 0) & (places < old)
    return places.clip(0, old - 1), weights / weights.sum(axis=1, keepdims=True)


@kernel("f4[:, ::1](f4[:, ::1], i8[:, ::1], f8[:, ::1])")
def _weighted_rows(rows: np.ndarray, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Summed in double precision, what is flat stays so."""
    out, sums = np.empty((len(places), rows.shape[1]), np.float32), np.empty(rows.shape[1])
    for new in range(len(places)):
        sums[:] = 0
        for tap in range(places.shape[1]):
            row, weight = rows[places[new, tap]], weights[new, tap]
            for at in range(len(sums)):
                sums[at] += weight * row[at]
        for at in range(len(sums)):
            out[new, at] = sums[at]
    return out
