"""WAV files, mixed to one channel."""

import struct
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.io import wavfile

from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Seen
from evoweight.support.errors import InputError

# Programs that write to a pipe cannot fill in the size.
_UNKNOWN_SIZES = 0x7FFFF000

warnings.filterwarnings("ignore", category=wavfile.WavFileWarning)


class Sound(NamedTuple):
    values: np.ndarray
    rate: int


def read(sample: Any) -> Sound:
    """From a file, or from a pair of an array and its sampling rate."""
    if isinstance(sample, tuple) and isinstance(sample[0], np.ndarray):
        name, (values, rate) = "an array", sample
    elif isinstance(sample, np.ndarray):
        raise InputError("give a sound as a pair: (array, samples a second)")
    else:
        excerpt = Excerpt.of(sample)
        rate, values = _decoded(excerpt.path)
        name, values = str(excerpt), excerpt.cut(values)
    mono = values.reshape(len(values), -1).mean(axis=1, dtype=np.float32) - 128 * (values.dtype == np.uint8)
    if not np.isfinite(mono).all() or rate < 1:
        raise InputError(f"{name}: it holds values that are NaN or infinite, or has no sampling rate")
    return Sound(mono, int(rate))


def inspect(sample: Any) -> Seen:
    values, rate = read(sample)
    return Seen(f"{rate} Hz", not np.ptp(values), values.size)


def _decoded(path: Path) -> tuple[int, np.ndarray]:
    try:
        with path.open("rb") as file:
            kind, size = struct.unpack("<4sI", file.read(8))
        if kind == b"RIFF" and path.stat().st_size < size + 7 < _UNKNOWN_SIZES:
            raise ValueError(f"the file is cut short: it has {path.stat().st_size} of {size + 8} bytes")
        try:
            return wavfile.read(path, mmap=True)
        except ValueError:  # 24 bits cannot be mapped.
            return wavfile.read(path)
    except Exception as error:  # The reader raises many kinds on a damaged file.
        raise InputError(f"{path}: cannot be read as WAV ({error})") from None
