"""Peak memory of describing a video, at two lengths."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.common import Folders, Row, duration, verdict
from benchmarks.scale import in_fresh_process
from evoweight.descriptors.descriptor import Descriptor

_SHAPE, _LENGTHS = (240, 320), (600, 2400)


def _frames(length: int) -> Iterator[np.ndarray]:
    texture = ndimage.gaussian_filter(np.random.default_rng(0).random(_SHAPE), 4, mode="wrap")
    return (np.roll((texture - texture.min()) / np.ptp(texture), at, 1) for at in range(length))


def _write_depth(path: Path, length: int) -> None:
    with path.open("wb") as file:
        file.write(np.array([length, *_SHAPE[::-1]], "<i4").tobytes())
        file.writelines((1500 + 1000 * frame).astype("<i4").tobytes() for frame in _frames(length))


def _write_video(path: Path, length: int) -> None:
    import av

    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", 25, height=_SHAPE[0], width=_SHAPE[1])
        for frame in _frames(length):
            container.mux(stream.encode(av.VideoFrame.from_ndarray((255 * frame).astype(np.uint8), "gray")))
        container.mux(stream.encode())


def memory(folders: Folders) -> Iterator[Row]:
    for kind, write, name in (("video", _write_video, "long.mp4"), ("dcsf", _write_depth, "long.bin")):
        path, measured = folders.out / name, []
        for length in _LENGTHS:
            write(path, length)
            measured.append(in_fresh_process(Descriptor.named(kind)().extract, path))
            path.unlink()
        (_, short), (seconds, long) = measured
        what = f"{kind} of {_LENGTHS[1]} frames of 320 x 240 ({duration(seconds)}), against {_LENGTHS[0]}"
        yield Row(
            what,
            f"{long:.2f} GB",
            f"{short:.2f} GB",
            f"{long / short:.2f}x",
            "flat",
            verdict(long < 1.2 * short),
        )
