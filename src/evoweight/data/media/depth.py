"""Depth video as a stream of frames in millimetres, where 0 means no reading."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evoweight.data.media.arrays import read_array, read_arrays
from evoweight.data.media.decoding import decode
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.frames import VideoFile, frame_files, of_one_size, refuse_huge_frames, seen_in
from evoweight.data.media.kinds import ARRAY_SUFFIXES, VIDEO_SUFFIXES, Finding, FramesAxis
from evoweight.support.errors import InputError

_HEADER = struct.Struct("<3i")
MOST_PIXELS = 4_200_000
"""The limit for one frame. Descriptors hold up to 210 of them."""
_LONGEST_SIDE = 10_000
_MOST_METRES, _NEAREST, _FARTHEST = 100, 250, 1 << 24


class Depth(NamedTuple):
    length: int
    frames: Iterator[np.ndarray]
    note: str = ""


def read(sample: Any, max_depth: float | None, frames_axis: FramesAxis = None) -> Depth:
    length, frames, note = _stored(sample, max_depth, frames_axis)
    return Depth(length, of_one_size((_readings(frame, sample) for frame in frames), sample), note)


def inspect(sample: Any, max_depth: float | None, frames_axis: FramesAxis = None) -> Finding:
    depth, farthest, shape = read(sample, max_depth, frames_axis), 0.0, (0, 0)

    def watched() -> Iterator[np.ndarray]:
        nonlocal farthest, shape
        for frame in depth.frames:
            farthest, shape = max(farthest, frame.max()), frame.shape
            yield frame

    seen = seen_in(watched())
    if 0 < farthest < _MOST_METRES:
        raise InputError(f"{sample}: depths must be in millimetres, but the greatest is {farthest:g}")
    return seen._replace(form=f"{shape[1]} x {shape[0]}", note=depth.note)


def claims(path: Path) -> bool:
    if path.is_dir():
        return _grey_values(frame_files(Excerpt(path))[0]).dtype != np.uint8
    if path.suffix.lower() not in ARRAY_SUFFIXES:
        return False
    arrays = read_arrays(path, mapped=True)
    if {"image", "volume", "spacing"} & arrays.keys() or (frames := read_array(path, "depth")).ndim != 3:
        return False
    if "depth" in arrays or path.suffix.lower() == ".mat":
        return True
    # A cube, or values that no camera gives as millimetres, are a volume. A short last axis holds colours.
    readings = frames[len(frames) // 2].astype(float)
    readings = readings[np.isfinite(readings) & (readings != 0)]
    is_far = frames.itemsize > 1 and (not readings.size or np.quantile(readings, 0.01) >= _NEAREST)
    return bool(is_far) and len(set(frames.shape)) > 1 and frames.shape[2] > 4


def _readings(frame: np.ndarray, sample: Any) -> np.ndarray:
    refuse_huge_frames(sample, frame.shape[0], frame.shape[1], MOST_PIXELS)
    return np.where(np.isfinite(frame) & (frame > 0), frame, 0).astype(np.float32)


def _stored(sample: Any, max_depth: float | None, axis: FramesAxis) -> tuple[int, Iterable[np.ndarray], str]:
    if isinstance(sample, np.ndarray):
        return len(frames := _frames_first(sample, axis, sample)), frames, ""
    suffix = (excerpt := Excerpt.of(sample)).path.suffix.lower()
    if excerpt.path.is_dir():
        files = frame_files(excerpt)
        return len(files), (_scaled(_grey_values(file), max_depth, file) for file in files), ""
    if suffix in VIDEO_SUFFIXES:
        video = VideoFile(excerpt)
        length = sum(1 for _ in video)
        return length, (_scaled(frame, max_depth, excerpt.path) for frame in video), video.note
    if suffix in ARRAY_SUFFIXES:
        axis = axis or ("last" if suffix == ".mat" else "first")
        frames = excerpt.cut(_frames_first(read_array(excerpt.path, "depth"), axis, sample))
        return len(frames), frames, ""
    return *_msr_frames(excerpt), ""


def _frames_first(frames: np.ndarray, axis: FramesAxis, sample: Any) -> np.ndarray:
    if frames.ndim != 3 or not frames.size:
        raise InputError(
            f"{name_of(sample)}: expected depths shaped (frames, height, width), not {frames.shape}"
        )
    return np.moveaxis(frames, 2, 0) if axis == "last" else frames


def _grey_values(file: Path) -> np.ndarray:
    try:
        values = decode(file)[0].values
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if (values != values[..., :1]).any():
        raise InputError(f"{file}: it holds colours, not depths. For those, use the features 'video'.")
    return values[..., 0]


def _scaled(frame: np.ndarray, max_depth: float | None, file: Path) -> np.ndarray:
    if frame.dtype != np.uint8:
        return frame
    if max_depth is None:
        raise InputError(
            f"{file}: it has 8 bits. Set 'max_depth' of the features to the depth, in mm, that white stands "
            "for."
        )
    return np.round(frame * (max_depth / 255))


def _msr_frames(excerpt: Excerpt) -> tuple[int, Iterator[np.ndarray]]:
    """Frames, columns and rows; then each row's depths and, in DailyActivity, its players' ids."""
    path = excerpt.path
    try:
        with path.open("rb") as file:
            count, columns, rows = _HEADER.unpack(file.read(_HEADER.size))
        size = path.stat().st_size - _HEADER.size
    except (OSError, struct.error) as error:
        raise InputError(f"{path}: cannot be read as MSR's depth file; is it cut short? ({error})") from None
    if count < 1 or not (0 < columns <= _LONGEST_SIDE and 0 < rows <= _LONGEST_SIDE):
        raise InputError(f"{path}: not MSR's depth file; it claims {count} frames of {columns} x {rows}")
    pixels = count * rows * columns
    if size not in (4 * pixels, 5 * pixels):
        raise InputError(
            f"{path}: the file is cut short or damaged. Its {count} frames of {columns} x {rows} need "
            f"{4 * pixels} bytes, or {5 * pixels} with players' ids, but it has {size}."
        )
    wanted, frame_bytes = excerpt.among(count), size // count

    def frames() -> Iterator[np.ndarray]:
        for at in wanted:
            stored = np.fromfile(path, np.uint8, frame_bytes, offset=_HEADER.size + at * frame_bytes)
            depths = stored.reshape(rows, -1)[:, : 4 * columns].copy().view("<i4")
            # A file with ids that is cut at just four fifths has the size of one without.
            if depths.max() > _FARTHEST or depths.min() < -_FARTHEST:
                raise InputError(f"{path}: frame {at + 1} holds no depths; the file is cut short or damaged")
            yield depths

    return len(wanted), frames()
