"""A sample that is a part of a file: some frames, a row, or what a mask covers."""

from dataclasses import dataclass, replace
from math import ceil
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.support.errors import InputError


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start: int = 1
    end: int | None = None
    """Frames count from 1, and both ends are included."""
    row: int | None = None
    """Its row, counted from 0, in a file of many series."""
    mask: Path | None = None
    label_last: bool = False
    """Whether that row's label is its last cell."""

    @classmethod
    def of(cls, sample: Any) -> "Excerpt":
        """An excerpt from a path, or from (path, start, end)."""
        if isinstance(sample, Excerpt):
            return sample
        if isinstance(sample, str | PathLike):
            return cls(Path(sample))
        if isinstance(sample, tuple) and len(sample) == 3 and 1 <= sample[1] <= sample[2]:
            return cls(Path(sample[0]), int(sample[1]), int(sample[2]))
        raise InputError("expected a file, a NumPy array, or (file, start, end) with frames counted from 1")

    @property
    def given(self) -> "Excerpt | Path":
        """What a reader takes: just the path, if the sample is the whole file."""
        return self.path if self == Excerpt(self.path) else self

    @property
    def files(self) -> list[Path]:
        return [self.path, self.mask] if self.mask else [self.path]

    def __str__(self) -> str:
        frames = "" if self.end is None else f", frames {self.start} to {self.end}"
        return f"{self.path}{frames}" + ("" if self.row is None else f", series {self.row + 1}")

    def among(self, frames: int) -> range:
        """Its frames, counted from 0, in a file of this many."""
        if (self.end or 0) > frames:
            raise InputError(f"{self}: the file has only {frames} frames")
        if not frames:
            raise InputError(f"{self}: it holds no frames")
        return range(self.start - 1, self.end or frames)

    def beginning(self, length: int, share: float) -> "Excerpt":
        """The first `share` of this excerpt, which has `length` frames."""
        return replace(self, end=self.start - 1 + ceil(share * length))

    def cut(self, frames: np.ndarray) -> np.ndarray:
        wanted = self.among(len(frames))
        return frames[wanted.start : wanted.stop]


def name_of(sample: Any) -> str:
    """What messages call the sample."""
    given = sample[0] if isinstance(sample, tuple) else sample
    return str(given) if isinstance(given, str | PathLike | Excerpt) else "an array"
