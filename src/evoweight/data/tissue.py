"""Lays a grid of tiles over an image, and finds those that are not blank. A slide is never held whole."""

from typing import NamedTuple

import numpy as np

from evoweight.data.division import MOST_TILES
from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.media.outlines import drawn
from evoweight.data.media.planes import Scan
from evoweight.data.media.regions import flattened, kept, kept_scan, read_mask
from evoweight.support.errors import InputError
from evoweight.support.threads import thread_map

_LEAST_PROBES, _BLOCK, _OVERVIEW = 32, 2048, 1400
"""In pixels: along a tile, along what is read at a time, and along the small picture."""
_FLAT, _BRIGHT, _PALE, _DARK = 0.06, 0.7, 0.12, 0.25
"""As shares of white."""
_QUANTILES = (0.95, 0.99)
"""So much of a blank tile is flat, if bright and if dark. A dark field may hold one small cell."""
_LEAST_INSIDE, _PROBES_OF_A_MASK = 0.75, 4


class Tissue(NamedTuple):
    boxes: list[Box]
    """The tiles that are not blank, row by row."""
    area: Box
    """What the whole grid covers."""
    overview: np.ndarray
    """A small picture of that area, in RGB of 8 bits."""

    @property
    def held(self) -> int:
        return self.overview.nbytes + 200 * len(self.boxes)


def tissue_of(region: Excerpt, side: int, threads: int = 1) -> Tissue:
    """`side` is in pixels of the region's level. What is left at the right and bottom edges makes no tile."""
    return kept((region, side), region.files, lambda: _tissue(region, side, threads))


def _tissue(region: Excerpt, side: int, threads: int) -> Tissue:
    scan = kept_scan(region.image)
    bounds = (region.box or Box(0, 0, *scan.sizes[0][::-1])).within(*scan.sizes[0])
    scales = np.divide(scan.sizes[0], scan.sizes[region.level])
    ys, xs = (
        np.round(scale * np.arange(round(along.start / scale), round(along.stop / scale) + 1, side)).astype(
            int
        )
        for along, scale in zip(bounds.slices, scales, strict=True)
    )
    if min(len(ys), len(xs)) < 2:
        return Tissue([], bounds, np.empty((0, 0, 3), np.uint8))
    if (count := (len(ys) - 1) * (len(xs) - 1)) > MOST_TILES:
        raise InputError(
            f"it has {count:,} tiles, and the limit is {MOST_TILES:,}. Choose larger tiles, or a higher "
            "level."
        )
    area, (has_tissue, overview) = (
        Box(*map(int, (xs[0], ys[0], xs[-1], ys[-1]))),
        _surveyed(scan, region.level, ys, xs, threads),
    )
    if region.is_masked:
        has_tissue &= _share_inside(region, area, has_tissue.shape, scan.sizes[0]) >= _LEAST_INSIDE
    boxes = [Box(*map(int, (xs[x], ys[y], xs[x + 1], ys[y + 1]))) for y, x in np.argwhere(has_tissue)]
    return Tissue(boxes, area, overview)


def _surveyed(
    scan: Scan, finest: int, ys: np.ndarray, xs: np.ndarray, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """It looks at some pixels of each tile, on the coarsest level that has enough of them."""
    shown, spans = (
        max(1, _OVERVIEW // max(len(ys), len(xs))),
        [(xs[1] - xs[0]) * w / scan.sizes[0][1] for _, w in scan.sizes],
    )
    probes = int(min(max(_LEAST_PROBES, shown), round(spans[finest])))
    level = max(at for at, span in enumerate(spans) if at == finest or span >= probes)
    step, in_overview = max(1, int(_BLOCK // spans[level])), np.unique(np.arange(shown) * probes // shown)
    rows, columns = (
        (
            (edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(probes) + 0.5) / probes) * small / full
        ).astype(int)
        for edges, small, full in zip((ys, xs), scan.sizes[level], scan.sizes[0], strict=True)
    )

    def block(corner: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        down, across = (
            along[at * step : (at + 1) * step] for along, at in zip((rows, columns), corner, strict=True)
        )
        planes = scan.read(level, *(slice(int(at.min()), int(at.max()) + 1) for at in (down, across)))
        places = np.ix_(down.ravel() - down.min(), across.ravel() - across.min())
        seen = [
            plane.values[places]
            if plane.alpha is None
            else _on_white(plane.values[places], plane.alpha[places])
            for plane in planes
        ]
        tiles = np.nan_to_num(np.max(seen, axis=0)).reshape(len(down), probes, len(across), probes, -1)
        return _statistics(tiles), tiles[:, in_overview][:, :, :, in_overview].reshape(
            len(down) * len(in_overview), -1, tiles.shape[-1]
        )

    counts = [-(-len(along) // step) for along in (rows, columns)]
    blocks = list(thread_map(block, np.ndindex(*counts), threads))
    statistics, small = (
        np.vstack([np.hstack(parts[at : at + counts[1]]) for at in range(0, len(parts), counts[1])])
        for parts in zip(*blocks, strict=True)
    )
    return ~_is_blank(statistics, small.dtype == np.uint8), _in_eight_bits(small)


def _on_white(values: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return np.where(alpha > 0.5, values, np.iinfo(values.dtype).max if values.dtype.kind == "u" else 1)


def _statistics(tiles: np.ndarray) -> np.ndarray:
    """For each tile and band: the median, how far from it most pixels stay, and a bright value."""
    pixels = tiles.transpose(0, 2, 4, 1, 3).reshape(*tiles.shape[::2], -1).astype(np.float32)
    pixels.sort()
    places = [int(share * (pixels.shape[-1] - 1)) for share in (0.5, *_QUANTILES)]
    distances = np.sort(abs(pixels - pixels[..., places[:1]]))
    return np.stack(
        [pixels[..., places[0]], *(distances[..., at] for at in places[1:]), pixels[..., places[2]]], -1
    )


def _is_blank(statistics: np.ndarray, is_eight_bit: bool) -> np.ndarray:
    """Glass is flat, bright and pale. An empty field of fluorescence is flat and dark."""
    medians, of_most, of_nearly_all, highs = np.moveaxis(statistics, -1, 0)
    tops, lows = highs.max(axis=(0, 1)), medians.min(axis=(0, 1))
    white = 255 if is_eight_bit else tops.max()
    is_glass = ((medians >= _BRIGHT * white) & (of_most <= _FLAT * white)).all(axis=-1)
    is_dark = ((medians <= _DARK * tops) & (of_nearly_all <= _FLAT * (tops - lows))).all(axis=-1)
    return (is_glass & (np.ptp(medians, axis=-1) <= _PALE * white)) | is_dark


def _in_eight_bits(values: np.ndarray) -> np.ndarray:
    if values.dtype != np.uint8:
        low, high = np.quantile(values.astype(np.float32), (0.001, 0.999))
        values = (255 * np.clip((values - low) / (high - low or 1), 0, 1)).astype(np.uint8)
    return values if values.shape[2] == 3 else values.max(axis=2, keepdims=True).repeat(3, axis=2)


def _share_inside(region: Excerpt, area: Box, grid: tuple[int, ...], size: tuple[int, int]) -> np.ndarray:
    """The mask of a slide may be smaller than the slide."""
    shape = _PROBES_OF_A_MASK * grid[0], _PROBES_OF_A_MASK * grid[1]
    if region.outline:
        inside = drawn(region.outline, area, shape)
    else:
        mask = read_mask(region.mask)
        whole = np.zeros(mask.values.shape, bool)
        box, whole[box] = mask.inside(region.object)
        if abs(len(flattened(whole)) * size[1] / size[0] / np.size(whole, -1) - 1) > 0.05:
            raise InputError("its mask has other proportions than it has")
        places = (
            (
                (along.start + (np.arange(count) + 0.5) * (along.stop - along.start) / count) * small / full
            ).astype(int)
            for along, count, small, full in zip(
                area.slices, shape, flattened(whole).shape, size, strict=True
            )
        )
        inside = flattened(whole)[np.ix_(*places)]
    return inside.reshape(grid[0], _PROBES_OF_A_MASK, grid[1], -1).mean(axis=(1, 3))
