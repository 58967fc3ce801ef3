"""Depth cuboid similarity features at interest points (Xia and Aggarwal 2013)."""

from functools import cache
from itertools import combinations, product
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import ndimage, sparse

from evoweight.data.media.depth import Depth
from evoweight.data.media.kinds import FramesAxis
from evoweight.descriptors.descriptor import Described, Descriptor, Effort
from evoweight.descriptors.streaming import Strongest, blocks

# Below the least, the filter's wave would alias. The greatest bounds the frames that are held.
_LEAST_TAU, _GREATEST_TAU = 1.5, 32
_FRAMES_A_BLOCK = 48


class Dcsf(Descriptor):
    """Only the authors' abstract was available to us, so every detail here is unconfirmed.

    - The filter is a Gaussian in space and a Gabor filter in time, at 0.6 / tau cycles a frame.
    - Against noise, its response is multiplied by the mean number of frames between a pixel's flips within
      tau, capped at 2.
    - The strongest local maxima each get a cuboid that is 2 tau long.
    - The descriptor is Bhattacharyya's coefficient of the depth histograms of every pair of blocks. 4 x 4 x 3
      voxels give 179,700 values.

    These are our own choices: tau stays within 1.5 to 32 frames, and histograms span the cuboid's range. In
    the tests, the sketch keeps distances to within a tenth.
    """

    takes, costly, effort = "depth", True, Effort(0.3, 1.5, 1.6e-2, mb_a_thread=800)
    sentence = (
        "evoweight's own reading of depth cuboid similarity features [@xia2013] at {points} points of each "
        "of the scales {sigmas}"
    )
    encoding = {"words": 600, "grids": (1, 2, 4), "components": 100}

    kind: Literal["dcsf"] = "dcsf"
    sigmas: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (5, 10)
    """The widths of the detector's Gaussian filters, in pixels."""
    tau_divisor: PositiveFloat = 17
    """The filter's duration, tau, is the clip's length divided by this."""
    points: PositiveInt = 500
    """How many of the strongest points are kept for each sigma."""
    voxels: tuple[Annotated[int, Field(ge=2, le=5)], Annotated[int, Field(ge=1, le=4)]] = (4, 3)
    """The voxels of a cuboid, across and in time."""
    support: PositiveFloat = 6
    """A cuboid is sigma x support / depth pixels wide, with the depth in metres."""
    bins: Annotated[int, Field(ge=2)] = 16
    """The bins of a histogram of depths."""
    sketch: PositiveInt | None = 1024
    """A fixed random projection shortens each descriptor to this many values. `null` keeps all."""
    max_depth: PositiveFloat | None = None
    """For depth stored in 8 bits: the millimetres that white stands for."""
    frames_axis: FramesAxis = None
    """Whether frames are the `first` or `last` axis of an array of depths. By default, the format decides.
    """

    def describe(self, depth: Depth) -> Described:
        from evoweight.descriptors import dstip

        tau = min(max(depth.length / self.tau_divisor, _LEAST_TAU), _GREATEST_TAU)
        margin, sketch = dstip.margin_for(tau), _sketch(self.voxels, self.sketch)
        found = [Strongest(self.points, sketch.shape[0]) for _ in self.sigmas]
        layers = (
            np.array([frame, *(ndimage.gaussian_filter(frame, sigma, truncate=3) for sigma in self.sigmas)])
            for frame in depth.frames
        )
        for number, block in enumerate(blocks(layers, _FRAMES_A_BLOCK, margin)):
            depths, corrections = block[:, 0], dstip.correction(block[:, 0], tau)
            for layer, (sigma, strongest) in enumerate(zip(self.sigmas, found, strict=True), 1):
                responses = dstip.response(block[:, layer], corrections, tau)
                strengths, places = dstip.peaks(responses, strongest.weakest, self.points)
                cuboids = (_cuboid(depths, (t + margin, y, x), sigma, tau, self) for t, y, x in places)
                vectors = [sketch @ similarities(c, self.voxels, self.bins).ravel() for c in cuboids]
                centres = places[:, :2] + (number * _FRAMES_A_BLOCK + 0.5, 0.5)
                positions = centres / (depth.length, block.shape[2])
                strongest.add(strengths, np.array(vectors, np.float32), positions)
        return Described(*(np.concatenate(parts) for parts in zip(*(s.kept() for s in found), strict=True)))


def _cuboid(
    depths: np.ndarray, centre: tuple[int, int, int], sigma: float, tau: float, settings: Dcsf
) -> np.ndarray:
    """Its side shrinks with distance, so that it covers as much of a person near and far."""
    time, row, column = centre
    frames = depths[time - round(tau) : time + round(tau) + 1]
    readings = frames[:, row, column][frames[:, row, column] > 0]
    metres = readings.min() / 1000 if len(readings) else max(frames.max(), 1000) / 1000
    side = int(min(max(round(sigma * settings.support / metres), settings.voxels[0]), max(depths.shape[1:])))
    rows, columns = (
        np.clip(np.arange(side) + at - side // 2, 0, extent - 1)
        for at, extent in zip((row, column), depths.shape[1:], strict=True)
    )
    return frames[:, rows[:, None], columns]


def similarities(cuboid: np.ndarray, voxels: tuple[int, int], bins: int) -> np.ndarray:
    """For each pair of blocks, Bhattacharyya's coefficient of their histograms of depth."""
    counts, seen = (voxels[1], voxels[0], voxels[0]), cuboid > 0
    times, rows, columns = (np.arange(size) * n // size for size, n in zip(cuboid.shape, counts, strict=True))
    voxel = ((times[:, None, None] * voxels[0] + rows[:, None]) * voxels[0] + columns)[seen]
    readings = cuboid[seen] - cuboid[seen].min(initial=np.inf)
    level = np.minimum(readings * (bins / (readings.max(initial=0) or 1)), bins - 1).astype(np.intp)
    of_voxels = np.bincount(voxel * bins + level, minlength=np.prod(counts) * bins).reshape(-1, bins)
    of_blocks = _voxels_of_blocks(voxels) @ of_voxels.astype(np.float32)
    roots = np.sqrt(of_blocks / np.maximum(of_blocks.sum(axis=1, keepdims=True), 1))
    return roots @ np.ascontiguousarray(roots.T)


@cache
def _voxels_of_blocks(voxels: tuple[int, int]) -> np.ndarray:
    """A block is any box of whole voxels."""
    counts = (voxels[1], voxels[0], voxels[0])
    spans = [[slice(*ends) for ends in combinations(range(count + 1), 2)] for count in counts]
    inside = np.zeros((np.prod(list(map(len, spans))), *counts), np.float32)
    for block, box in zip(inside, product(*spans), strict=True):
        block[box] = 1
    return inside.reshape(len(inside), -1)


@cache
def _sketch(voxels: tuple[int, int], size: int | None) -> sparse.csr_array:
    """Adds each pair of blocks, with a random sign, to one of `size` values. Distances nearly survive."""
    count, rng = len(_voxels_of_blocks(voxels)), np.random.RandomState(0)  # Its stream will never change.
    pairs = np.ravel_multi_index(np.triu_indices(count, 1), (count, count))
    if size is None or size >= len(pairs):
        size, slots, signs = len(pairs), np.arange(len(pairs)), np.ones(len(pairs))
    else:
        slots, signs = rng.permutation(len(pairs)) % size, rng.choice((-1, 1), len(pairs))
    return sparse.csr_array((signs.astype(np.float32), (slots, pairs)), shape=(size, count * count))
