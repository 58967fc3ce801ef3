"""Histograms of space-time gradients on a dense grid, wherever something moves. After Klaser's HOG3D."""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy import ndimage

from evoweight.data.media.kinds import ImageSettings
from evoweight.descriptors.descriptor import Described, Descriptor, Effort
from evoweight.descriptors.pixels import to_grey
from evoweight.descriptors.streaming import Strongest, blocks

_PHI = (1 + 5**0.5) / 2
# An icosahedron's faces as (t, y, x). Opposite ones are joined: dark on light moves as light on dark does.
AXES = np.array(
    [
        *((1, y, x) for y in (1, -1) for x in (1, -1)),
        *(np.roll((0, _PHI, sign / _PHI), turn) for turn in range(3) for sign in (1, -1)),
    ],
    np.float32,
) / np.float32(3**0.5)
_BLUR = 1.5


class Video(Descriptor):
    """Frames turn grey. Gradients vote for the 10 axes of an icosahedron, and a descriptor joins 2 x 2 x 2
    cells.
    """

    takes, needs, effort = "video", ("av",), Effort(0.15, 0.02, mb_a_thread=150)
    sentence = "histograms of space-time gradients"
    encoding = {"words": 400, "grids": (1, 2, 4)}

    kind: Literal["video"] = "video"
    max_height: PositiveInt | None = 120
    """Taller images shrink to this height."""
    images: ImageSettings = ImageSettings()
    """Filled in from the data set's `images`, of which only `range` counts."""
    cell: tuple[Annotated[int, Field(ge=2)], PositiveInt] = (8, 3)
    """The size of a cell, in pixels and in frames."""
    least_motion: Annotated[float, Field(ge=0)] = 0.004
    """The mean change from frame to frame, as a share of white, that a patch needs."""
    points: PositiveInt = 50_000
    """The most descriptors that a sample gets."""

    def describe(self, frames: Iterable[np.ndarray]) -> Described:
        """A descriptor joins 2 x 2 x 2 cells. Past `points` of them, a uniform draw is kept."""
        (side, duration), rng = self.cell, np.random.default_rng(0)
        drawn, before, length = Strongest(self.points, 8 * len(AXES)), None, 0
        blurred = (ndimage.gaussian_filter(to_grey(frame), _BLUR) for frame in frames)
        for block in blocks(blurred, duration, 1):
            if min(block.shape[1:]) < 2 * side:
                break
            cells = cell_histograms(block, side)
            if before is not None:
                joined = np.concatenate([_two_by_two(layer) for layer in (before, cells)], axis=2)
                rows, columns = np.nonzero(joined[..., -1].mean(axis=2) > self.least_motion)
                histograms = joined[rows, columns, :, :-1].reshape(len(rows), 8 * len(AXES))
                vectors = np.sqrt(histograms / histograms.sum(axis=1, keepdims=True), dtype=np.float32)
                positions = np.column_stack([np.full(len(rows), length), (rows + 1) / len(cells)])
                drawn.add(rng.random(len(rows)), vectors, positions)
            before, length = cells, length + len(block) - 2
        vectors, positions = drawn.kept()
        return Described(vectors, positions / (max(length, 1), 1))


def cell_histograms(block: np.ndarray, side: int) -> np.ndarray:
    """For each cell, the mean gradient along each nearest axis, and last the mean change in time."""
    rows, columns = block.shape[1] // side, block.shape[2] // side
    gradients = np.stack(np.gradient(block), axis=-1)[1:-1, : rows * side, : columns * side]
    along = abs(gradients @ AXES.T)
    cell = np.arange(rows * side)[:, None] // side * columns + np.arange(columns * side) // side
    slots = (cell * len(AXES) + along.argmax(axis=-1)).ravel()
    sums = np.bincount(slots, along.max(axis=-1).ravel(), rows * columns * len(AXES))
    change = abs(gradients[..., 0]).reshape(-1, rows, side, columns, side).mean(axis=(0, 2, 4))
    return np.dstack([sums.reshape(rows, columns, -1) / (len(gradients) * side * side), change])


def _two_by_two(cells: np.ndarray) -> np.ndarray:
    return np.stack([cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]], axis=2)
