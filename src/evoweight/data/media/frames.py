"""What colour and depth video share: folders of frames, and the check of a stream of frames."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.folders import is_hidden
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.kinds import IMAGE_SUFFIXES, Seen
from evoweight.support.errors import InputError


def frame_files(excerpt: Excerpt) -> list[Path]:
    """In the order of the numbers in their names, so that 2 comes before 10."""
    files = [
        f for f in excerpt.path.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES and not is_hidden(f.name)
    ]
    files.sort(key=lambda file: (re.sub(r"\d+", lambda number: number[0].zfill(20), file.name), file.name))
    return [files[at] for at in excerpt.among(len(files))]


def of_one_size(frames: Iterable[np.ndarray], sample: Any) -> Iterator[np.ndarray]:
    shape = None
    for number, frame in enumerate(frames, 1):
        if frame.shape[:2] != (shape := shape or frame.shape[:2]):
            raise InputError(f"{name_of(sample)}: frame {number} is shaped {frame.shape[:2]}, not {shape}")
        yield frame


def seen_in(frames: Iterable[np.ndarray]) -> Seen:
    """A video in which nothing changes is blank."""
    first, size, changes = None, 0, False
    for frame in frames:
        first = frame if first is None else first
        size, changes = size + frame.size, changes or not np.array_equal(frame, first)
    return Seen(blank=not changes, size=size)
