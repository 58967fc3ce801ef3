"""The files that a sample lies in, and the part of them that is meant."""

from dataclasses import dataclass, replace
from math import ceil
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evoweight.support.errors import InputError

Ring = tuple[tuple[float, float], ...]
Outline = tuple[tuple[Ring, ...], ...]
"""Polygons, each as its outer ring and then its holes, in pixels of the full image."""


class Box(NamedTuple):
    """In pixels of the full image, from its top left. The far edges are left out."""

    xmin: int
    ymin: int
    xmax: int
    ymax: int

    @classmethod
    def of(cls, rows: slice, columns: slice) -> "Box":
        return cls(int(columns.start), int(rows.start), int(columns.stop), int(rows.stop))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.ymin, self.ymax), slice(self.xmin, self.xmax)

    @property
    def area(self) -> int:
        return max(0, self.xmax - self.xmin) * max(0, self.ymax - self.ymin)

    def within(self, height: int, width: int) -> "Box":
        return Box(max(0, self.xmin), max(0, self.ymin), min(width, self.xmax), min(height, self.ymax))


@dataclass(frozen=True)
class Excerpt:
    path: Path
    """Its file, or the first of them."""
    start: int = 1
    end: int | None = None
    """Frames count from 1, and both ends are included."""
    row: int | None = None
    """Its row, counted from 0, in a file of many series or in `array`."""
    mask: Path | None = None
    label_last: bool = False
    """Whether that row's label is its last cell."""
    stains: tuple[tuple[str, Path], ...] = ()
    """The name and the file of each channel."""
    slices: tuple[Path, ...] = ()
    """The files of a DICOM series."""
    array: str | None = None
    """The name of a stack of images or volumes in its file."""
    scene: int | None = None
    """Counted from 0, in a microscope's file of several images."""
    level: int = 0
    """The level of a slide's pyramid that is read."""
    box: Box | None = None
    object: int | None = None
    """The value that marks it in the mask."""
    outline: Outline = ()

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
    def image(self) -> "Excerpt":
        """The whole image that it is a region of."""
        return replace(self, mask=None, box=None, object=None, outline=())

    @property
    def is_region(self) -> bool:
        return bool(self.box or self.mask)

    @property
    def is_masked(self) -> bool:
        return bool(self.mask or self.outline)

    @property
    def files(self) -> list[Path]:
        files = [file for _, file in self.stains] or list(self.slices) or [self.path]
        if self.path.suffix.lower() == ".mrxs":
            files.append(self.path.with_suffix(""))  # Its pixels lie in a folder of its name.
        return [*files, self.mask] if self.mask else files

    @property
    def part(self) -> str:
        """What tells it from the other regions of its file, as the end of its name."""
        parts = [
            "" if self.scene is None else f"scene {self.scene + 1}",
            "" if self.object is None else f"object {self.object}",
            ",".join(map(str, self.box)) if self.box and self.object is None else "",
        ]
        return "".join(f"[{part}]" for part in parts if part)

    def __str__(self) -> str:
        frames = "" if self.end is None else f", frames {self.start} to {self.end}"
        rows = "series" if self.array is None else self.array or "image"
        return f"{self.path}{self.part}{frames}" + ("" if self.row is None else f", {rows} {self.row + 1}")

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


def file_of(sample: Any) -> str:
    """Its file, or an empty text for an array."""
    given = sample[0] if isinstance(sample, tuple) else sample.path if isinstance(sample, Excerpt) else sample
    return Path(given).as_posix() if isinstance(given, str | PathLike) else ""
