"""Dense SIFT at several scales, with the conventions of VLFeat's `vl_phow`."""

import math
from collections.abc import Sequence

import numpy as np

from evoweight.support.compiled import inlined, kernel

_ORIENTATIONS = 8
_CELLS = 4
_DIMENSIONS = _CELLS * _CELLS * _ORIENTATIONS
_SIZE_PER_SIGMA = 6
_WINDOW_IN_CELLS = 1.5
_f32 = np.float32
_EPSILON = _f32(2.0**-23)


def dense_sift(
    grey: np.ndarray, sizes: Sequence[int], step: int, contrast_threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """Centres (x, y in pixels) and uint8 descriptors, ordered by size, then x, then y."""
    grey = np.require(grey, np.float32, ["C", "W"])
    origins = [_origins(grey.shape, size, max(sizes), step) for size in sizes]
    total = sum(len(xs) * len(ys) for xs, ys in origins)
    centres, vectors = np.empty((total, 2)), np.empty((total, _DIMENSIONS), np.uint8)
    start = 0
    for size, (xs, ys) in zip(sizes, origins, strict=True):
        stop = start + len(xs) * len(ys)
        if stop > start:
            grid = centres[start:stop].reshape(len(xs), len(ys), 2)
            grid[..., 0], grid[..., 1] = xs[:, None] + 1.5 * size, ys + 1.5 * size
            blurred = _filter(grey, _gaussian(size / _SIZE_PER_SIGMA), np.arange(len(grey)), 1)
            cell_rows = np.unique(ys[:, None] + size * np.arange(_CELLS))
            planes = _orientation_planes(blurred)
            pooled = _filter(planes, _triangle(size), cell_rows, _ORIENTATIONS)
            least_mass = contrast_threshold * (3 * size + 1) ** 2
            _assemble(pooled, xs, ys, size, _cell_weights(size), least_mass, vectors[start:stop])
        start = stop
    return centres, vectors


def _origins(shape: tuple[int, ...], size: int, largest: int, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Top-left cells, offset so that all sizes share their centres."""
    offset = math.floor(1.5 * (largest - size))
    ys, xs = (np.arange(offset, extent - 3 * size, step, dtype=np.int64) for extent in shape)
    return xs, ys


def _gaussian(sigma: float) -> np.ndarray:
    radius = math.ceil(4 * sigma)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return (taps / taps.sum()).astype(np.float32)


def _triangle(size: int) -> np.ndarray:
    return (1 - np.abs(np.arange(1 - size, size)) / size).astype(np.float32)


def _cell_weights(size: int) -> np.ndarray:
    """For each dimension, the mean of the Gaussian window over its cell."""
    distances = np.arange(1 - size, size) - size * (np.arange(_CELLS)[:, None] - 1.5)
    along = np.exp(-0.5 * (distances / (_WINDOW_IN_CELLS * size)) ** 2).mean(axis=1)
    return np.repeat(np.outer(along, along), _ORIENTATIONS).astype(np.float32)


@kernel("void(f4[::1], i8[::1], f4[::1], f4[::1])")
def _weighted_sum(source: np.ndarray, starts: np.ndarray, taps: np.ndarray, out: np.ndarray) -> None:
    """Sum the stretches of `source` that begin at `starts`."""
    out[:] = 0
    # Unsigned indices spare the check for negative ones, so the loop vectorises.
    for tap in range(len(taps)):
        weight, start = taps[tap], np.uint64(starts[tap])
        for x in range(np.uint64(len(out))):
            out[x] += weight * source[start + x]


@kernel("f4[:, ::1](f4[:, ::1], f4[::1], i8[::1], i8)")
def _filter(image: np.ndarray, taps: np.ndarray, rows: np.ndarray, channels: int) -> np.ndarray:
    """Filter `rows` along both axes, replicating the edges."""
    height, pitch = image.shape
    radius = len(taps) // 2
    margin, end = radius * channels, radius * channels + pitch
    out = np.empty((height, pitch), np.float32)
    line = np.zeros(pitch + 2 * margin, np.float32)
    down, across = np.empty(len(taps), np.int64), np.arange(len(taps)) * channels
    for y in rows:
        for tap in range(len(taps)):
            down[tap] = min(max(y + tap - radius, 0), height - 1) * pitch
        _weighted_sum(image.reshape(-1), down, taps, line[margin : margin + pitch])
        for k in range(margin):
            line[k] = line[margin + k % channels]
            line[end + k] = line[end - channels + k % channels]
        _weighted_sum(line, across, taps, out[y])
    return out


@inlined
def _orientation(dx: np.float32, dy: np.float32) -> np.float32:
    """The gradient's angle in [0, 8], by the cubic arctangent that VLFeat's descriptors are defined by."""
    across = abs(dx) + _EPSILON
    ratio = (dy - across if dy >= 0 else dy + across) / (abs(dy) + across)
    base = _f32(math.pi / 4) if dy >= 0 else _f32(3 * math.pi / 4)
    from_vertical = base + (_f32(0.1821) * ratio * ratio - _f32(0.9675)) * ratio
    turns = _f32(2) - (from_vertical if dx >= 0 else -from_vertical) * _f32(4 / math.pi)
    return turns if turns >= 0 else turns + _f32(_ORIENTATIONS)


@kernel("f4[:, ::1](f4[:, ::1])")
def _orientation_planes(grey: np.ndarray) -> np.ndarray:
    """Each pixel's gradient magnitude, shared between its two nearest orientations."""
    height, width = grey.shape
    planes = np.zeros((height, width * _ORIENTATIONS), np.float32)
    dx, magnitudes, angles = np.empty((3, width), np.float32)
    for y in range(height):
        row, above, below = grey[y], grey[max(y - 1, 0)], grey[min(y + 1, height - 1)]
        vertical = _f32(0.5) if 0 < y < height - 1 else _f32(1)
        for x in range(width - 2):
            dx[x + 1] = _f32(0.5) * (row[x + 2] - row[x])
        dx[0], dx[width - 1] = row[1] - row[0], row[width - 1] - row[width - 2]
        for x in range(width):
            dy = vertical * (below[x] - above[x])
            square = dx[x] * dx[x] + dy * dy
            magnitudes[x] = np.sqrt(square) if square >= _f32(1e-8) else _f32(0)
            angles[x] = _orientation(dx[x], dy)
        line = planes[y]
        for x in range(width):
            lower = int(angles[x])
            upper_share = (angles[x] - _f32(lower)) * magnitudes[x]
            line[x * _ORIENTATIONS + (lower & 7)] = magnitudes[x] - upper_share
            line[x * _ORIENTATIONS + ((lower + 1) & 7)] = upper_share
    return planes


@kernel("void(f4[:, ::1], i8[::1], i8[::1], i8, f4[::1], f4, u1[:, ::1])")
def _assemble(
    pooled: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    size: int,
    weights: np.ndarray,
    least_mass: float,
    out: np.ndarray,
) -> None:
    """Gather each descriptor's cells, then normalise, cap, normalise again and quantise."""
    gathered = np.empty((len(xs), _DIMENSIONS), np.float32)
    for row in range(len(ys)):
        for column in range(len(xs)):
            for cell in range(_CELLS * _CELLS):
                y = np.uint64(ys[row] + cell // _CELLS * size)
                x = np.uint64((xs[column] + cell % _CELLS * size) * _ORIENTATIONS)
                for k in range(np.uint64(_ORIENTATIONS)):
                    gathered[column, np.uint64(cell * _ORIENTATIONS) + k] = pooled[y, x + k]
        for column in range(len(xs)):
            mass = square = capped_square = _f32(0)
            for k in range(len(weights)):
                value = gathered[column, k] * weights[k]
                mass += value
                square += value * value
            scale = _f32(1) / (np.sqrt(square) + _EPSILON)
            for k in range(len(weights)):
                value = min(gathered[column, k] * weights[k] * scale, _f32(0.2))
                gathered[column, k] = value
                capped_square += value * value
            scale = _f32(512) / (np.sqrt(capped_square) + _EPSILON) if mass >= least_mass else _f32(0)
            descriptor = np.uint64(column * len(ys) + row)
            for k in range(len(weights)):
                out[descriptor, k] = np.uint8(np.int32(min(gathered[column, k] * scale, _f32(255))))
