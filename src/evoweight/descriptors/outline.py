"""A whole series: its slopes at a fixed number of points."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evoweight.descriptors.descriptor import Described, Descriptor, Effort


class Outline(Descriptor):
    takes, effort = "series", Effort(0.05, 1e-4)
    sentence = "their slopes at {points} points"

    kind: Literal["outline"] = "outline"
    points: Annotated[int, Field(ge=1, le=4096)] = 128
    """The number of slopes."""

    def whole_length(self, size: int) -> int:
        return min(size, 8 * self.points)

    def describe(self, values: np.ndarray) -> Described:
        """Each point is the mean of an equal stretch, and each channel is scaled by its own spread."""
        totals = np.cumsum(np.vstack([0 * values[:1], values - values.mean(axis=0)]), axis=0)
        edges = np.linspace(0, len(values), self.points + 2)
        sums = np.array([np.diff(np.interp(edges, np.arange(len(own)), own)) for own in totals.T])
        return Described(whole=(np.diff(sums) / (edges[1] * (values.std(axis=0)[:, None] + 1e-9))).ravel())
