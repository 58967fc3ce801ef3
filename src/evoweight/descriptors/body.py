"""What the descriptors of a moving body share: a small clip, in units of that body's own size."""

from itertools import islice
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from pydantic import PositiveFloat

from evoweight.data.media.depth import Depth
from evoweight.data.media.kinds import FramesAxis
from evoweight.descriptors.descriptor import Described, Descriptor, Shared

_MOST_FRAMES, _ROWS = 96, 120
_BACKGROUND = 4
"""Where there is no reading, it counts as this many deviations behind the body."""


class Body(NamedTuple):
    nearness: np.ndarray
    """(frames, rows, columns), in deviations of the depths, and 0 for the background."""
    rows: np.ndarray
    columns: np.ndarray
    """The place of each, from the body's centre, in the body's heights."""
    times: np.ndarray
    """From 0 to 1. Time passes slowly while the body rests."""


class BodyDescriptor(Descriptor):
    """A subclass gives `describe_body`. The body is all that has a reading."""

    takes = "depth"
    max_depth: PositiveFloat | None = None
    """For depth stored in 8 bits: the millimetres that white stands for."""
    frames_axis: FramesAxis = None
    """Whether frames are the `first` or `last` axis of an array of depths. By default, the format decides.
    """

    def describe_body(self, body: Body) -> Described:
        raise NotImplementedError

    def describe(self, depth: Depth) -> Described:
        return self.describe_body(body_of(depth))

    def extract(self, sample: Any, shared: Shared | None = None) -> Described:
        once, key = (Shared() if shared is None else shared).once, (Body, self.max_depth, self.frames_axis)
        return self.describe_body(once(key, lambda: body_of(self.decode(sample))))


def body_of(depth: Depth) -> Body:
    frames = islice(depth.frames, 0, None, ceil(depth.length / _MOST_FRAMES))
    small = np.array(
        [frame[:: (step := max(1, round(len(frame) / _ROWS))), ::step].copy() for frame in frames]
    )
    is_read = small > 0
    readings = small[is_read] if is_read.any() else np.ones(1)
    nearness = np.where(is_read, (np.median(readings) - small) / (readings.std() or 1) + _BACKGROUND, 0).clip(
        0
    )
    presence = is_read.mean(axis=0)
    rows, columns = np.nonzero(presence >= presence.max() / 2)
    height = max(1, rows.std() * 12**0.5)
    pace = (abs(np.diff(nearness, axis=0, prepend=nearness[:1])) > 1).mean(axis=(1, 2))
    pace += 0.3 * pace.mean() or 1
    down, across = (
        (np.arange(size) - own.mean()) / height
        for size, own in zip(small.shape[1:], (rows, columns), strict=True)
    )
    return Body(nearness.astype(np.float32), down, across, (np.cumsum(pace) - pace / 2) / pace.sum())
