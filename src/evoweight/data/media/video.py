"""Colour video as a stream of frames in [0, 1]: a file, a folder of frames, or an array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.frames import VideoFile, frame_files, of_one_size, seen_in
from evoweight.data.media.images import inspect as inspect_image
from evoweight.data.media.images import load_image
from evoweight.data.media.kinds import Finding, ImageSettings
from evoweight.support.errors import InputError

_DEFAULTS = ImageSettings()


def read(sample: Any, max_height: int | None, images: ImageSettings = _DEFAULTS) -> Iterator[np.ndarray]:
    if _is_a_file(sample):
        return (
            frame / np.float32(np.iinfo(frame.dtype).max)
            for frame in VideoFile(Excerpt.of(sample), max_height)
        )
    frames, scale = _frames(sample), _scale(sample, images)
    return of_one_size((load_image(frame, max_height, scale) for frame in frames), sample)


def inspect(sample: Any, max_height: int | None, images: ImageSettings = _DEFAULTS) -> Finding:
    if _is_a_file(sample):
        seen = seen_in(file := VideoFile(Excerpt.of(sample), max_height))
        # A file's format fixes its black and white, as 8 bits do.
        return seen._replace(form=f"{file.rate:.0f} frames a second", note=file.note, stored_type="uint8")
    seen, frames = seen_in(read(sample, max_height, images)), _frames(sample)
    seen = seen._replace(stored_type=inspect_image(frames[0], _DEFAULTS).stored_type)
    if seen.stored_type == "uint8":
        return seen
    ends = [pair for frame in frames for pair in inspect_image(frame, _DEFAULTS).ranges]
    return seen._replace(ranges=[[float(np.min(ends)), float(np.max(ends))]])


def _is_a_file(sample: Any) -> bool:
    return not isinstance(sample, np.ndarray) and not Excerpt.of(sample).path.is_dir()


def _frames(sample: Any) -> list[Any]:
    if not isinstance(sample, np.ndarray):
        return frame_files(Excerpt.of(sample))
    if sample.ndim not in (3, 4):
        raise InputError(f"expected a video shaped (frames, height, width[, 3]), not {sample.shape}")
    return list(sample)


def _scale(sample: Any, images: ImageSettings) -> ImageSettings:
    if images.learned:
        return ImageSettings(range=images.range, learned=images.learned)
    # Nothing is learned yet, or a model of 0.2.0 reads it: an array or a frame's file is stretched by itself.
    if isinstance(sample, np.ndarray) and sample.dtype != np.uint8:
        return ImageSettings(range=(float(sample.min()), float(sample.max()) + 1e-9))
    return _DEFAULTS
