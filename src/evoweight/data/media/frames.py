"""Streams of frames, for colour and depth video: from a folder of images, or from a file through PyAV."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.folders import is_hidden
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.kinds import IMAGE_SUFFIXES, Finding, digest_of
from evoweight.support.errors import InputError
from evoweight.support.extras import from_extra

# In these containers a packet's time is that of its frame, so a frame can be found without decoding.
_SEEKABLE = ("mov", "matroska")
MOST_PIXELS = 40_000_000


def refuse_huge_frames(sample: Any, height: int, width: int, most: int = MOST_PIXELS) -> None:
    if height * width > most:
        raise InputError(
            f"{name_of(sample)}: its frames have {width} x {height} pixels, and the limit is {most:,}. "
            "Shrink them."
        )


def frame_files(excerpt: Excerpt) -> list[Path]:
    """The frames' files, in the order of the numbers in their names, so that 2 comes before 10."""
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


def seen_in(frames: Iterable[np.ndarray]) -> Finding:
    """A video in which nothing changes is blank."""
    first, length, changes, content = None, 0, False, ""
    for frame in frames:
        first = frame if first is None else first
        length, changes = length + 1, changes or not np.array_equal(frame, first)
        content = digest_of(frame, content)
    assert first is not None
    return Finding(
        blank=not changes,
        size=length * first.size,
        length=length,
        shorter_side=min(first.shape[:2]),
        content=content,
    )


class VideoFile:
    """Grey frames of 8 or 16 bits, one at a time. After the last, `note` says whether frames were missing."""

    def __init__(self, excerpt: Excerpt, max_height: int | None = None) -> None:
        self._excerpt, self._max_height = excerpt, max_height
        self.note, self.rate = "", 0.0

    def __iter__(self) -> Iterator[np.ndarray]:
        excerpt, count, size = self._excerpt, 0, None
        wanted = excerpt.end and excerpt.end - excerpt.start + 1
        with self._opened() as (container, stream):
            # The mean rate of a short clip is off by its last frame's duration.
            self.rate = float(stream.guessed_rate or stream.average_rate or 0)
            for frame in islice(self._from_start(container, stream), wanted):
                size = size or self._size(frame)
                form = "gray16le" if frame.format.components[0].bits > 8 else "gray"
                grey = frame.to_ndarray(width=size[0], height=size[1], format=form, interpolation="AREA")
                count += 1
                yield np.rot90(grey, round(frame.rotation / 90))
            if not wanted and count < _stated_frames(container, stream):
                self.note = "decode to fewer frames than their header states; those frames count"
        if count < (wanted or 1):
            raise InputError(f"{excerpt}: only {count} of its frames can be decoded; the file ends too early")

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        path = self._excerpt.path
        with from_extra("video", f"{path}: video"):
            import av
        try:
            # A playlist in disguise must not make FFmpeg fetch anything.
            container = av.open(
                f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore"
            )
        except av.FFmpegError as error:
            raise InputError(
                f"{path}: cannot be read as a video; is it cut short? ({error.strerror})"
            ) from None
        with container:
            if not container.streams.video:
                raise InputError(f"{path}: it holds no video")
            stream = container.streams.video[0]
            refuse_huge_frames(path, stream.height, stream.width)
            stream.thread_count = 1
            yield container, stream

    def _from_start(self, container: Any, stream: Any) -> Iterator[Any]:
        skipped = self._excerpt.start - 1
        if skipped and container.format.name.startswith(_SEEKABLE):
            times = [
                packet.pts for packet in container.demux(stream) if packet.size and not packet.is_discard
            ]
            if None not in times and len(set(times)) == len(times) > skipped:
                start = sorted(times)[skipped]
                container.seek(start, stream=stream)
                frames = (frame for frame in self._decoded(container, stream) if frame.pts >= start)
                if (first := next(frames, None)) is not None and first.pts == start:
                    yield from chain([first], frames)
                    return
        if skipped:
            with self._opened() as again:
                yield from islice(self._decoded(*again), skipped, None)
        else:
            yield from self._decoded(container, stream)

    def _decoded(self, container: Any, stream: Any) -> Iterator[Any]:
        import av

        try:
            yield from container.decode(stream)
        except av.FFmpegError:
            self.note = "are damaged or cut short; the frames before that count"

    def _size(self, frame: Any) -> tuple[int, int]:
        upright_height = frame.width if round(frame.rotation / 90) % 2 else frame.height
        scale = min(1, (self._max_height or upright_height) / upright_height)
        return max(1, round(scale * frame.width)), max(1, round(scale * frame.height))


def _stated_frames(container: Any, stream: Any) -> float:
    """A duration, unlike a count, is only roughly that of the frames."""
    return stream.frames or 0.9 * (container.duration or 0) / 1e6 * float(stream.average_rate or 0) - 2
