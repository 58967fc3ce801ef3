"""Pillow's bicubic resampling, as two sparse products. Its own takes floats a band at a time, and slowly."""

from functools import lru_cache

import numpy as np
from scipy import sparse


def resized(pixels: np.ndarray, height: int) -> np.ndarray:
    """It keeps its proportions, and stays within 0 and 1."""
    width = max(1, round(pixels.shape[1] * height / len(pixels)))
    rows = _weights(len(pixels), height) @ pixels.reshape(len(pixels), -1)
    columns = _weights(pixels.shape[1], width) @ rows.T.reshape(pixels.shape[1], -1)
    columns = columns.clip(0, 1, out=columns).reshape(-1, height)
    return columns.T.astype(np.float32, order="C").reshape(height, width, *pixels.shape[2:])


@lru_cache(256)
def _weights(old: int, new: int) -> sparse.csr_array:
    """Keys's cubic, which widens as the image shrinks. In double precision, what is flat stays so."""
    centres, stretch = (np.arange(new)[:, None] + 0.5) * old / new, max(1, old / new)
    places = np.floor(centres - 2 * stretch + 0.5).astype(np.int32) + np.arange(
        int(4 * stretch) + 1, dtype=np.int32
    )
    gaps = abs(places + 0.5 - centres) / stretch
    weights = np.where(gaps < 1, (1.5 * gaps - 2.5) * gaps**2 + 1, ((2.5 - gaps / 2) * gaps - 4) * gaps + 2)
    weights *= (gaps < 2) & (places >= 0) & (places < old)
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(new + 1, dtype=np.int32) * places.shape[1]
    return sparse.csr_array((weights.ravel(), places.clip(0, old - 1).ravel(), starts), (new, old))
