"""Colour video as a stream of frames in [0, 1]: a file, a folder of frames, or an array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.frames import VideoFile, frame_files, of_one_size, seen_in
from evoweight.data.media.images import load_image
from evoweight.data.media.kinds import ImageSettings, Seen
from evoweight.support.errors import InputError


def read(sample: Any, max_height: int | None) -> Iterator[np.ndarray]:
    if isinstance(sample, np.ndarray):
        if sample.ndim not in (3, 4):
            raise InputError(f"expected a video shaped (frames, height, width[, 3]), not {sample.shape}")
        # One range for all frames, or they would flicker.
        fixed = None if sample.dtype == np.uint8 else (float(sample.min()), float(sample.max()) + 1e-9)
        return (load_image(frame, max_height, ImageSettings(range=fixed)) for frame in sample)
    if (excerpt := Excerpt.of(sample)).path.is_dir():
        return of_one_size((load_image(file, max_height) for file in frame_files(excerpt)), sample)
    return (frame / np.float32(np.iinfo(frame.dtype).max) for frame in VideoFile(excerpt, max_height))


def inspect(sample: Any, max_height: int | None) -> Seen:
    if isinstance(sample, np.ndarray) or (excerpt := Excerpt.of(sample)).path.is_dir():
        return seen_in(read(sample, max_height))
    seen = seen_in(file := VideoFile(excerpt, max_height))
    return seen._replace(form=f"{file.rate:.0f} frames a second", note=file.note)
