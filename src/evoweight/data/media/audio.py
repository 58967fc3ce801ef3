"""Sound in any format that libsndfile reads, mixed to one channel."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile

from evoweight.data.media import sketches
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Finding, digest_of
from evoweight.support.errors import InputError

MOST_VALUES = 200_000_000
LOWEST_RATE, HIGHEST_RATE = 100, 2_000_000
# Programs that write to a pipe cannot fill in the size.
_UNKNOWN_SIZES = 0x7FFFF000
_SHORTEST_SECONDS = 0.01


class Sound(NamedTuple):
    values: np.ndarray
    rate: int


def read(sample: Any) -> Sound:
    """Read a sound from a file, or from a pair of an array and its sampling rate."""
    return _mixed(sample)[0]


def inspect(sample: Any) -> Finding:
    (values, rate), note = _mixed(sample)
    if isinstance(sample, Excerpt) and len(values) < _SHORTEST_SECONDS * rate:
        raise InputError(
            f"{sample}: that is only {len(values)} values. 'start' and 'end' count a sound's samples, and "
            "not seconds."
        )
    return Finding(
        f"{rate} Hz",
        not np.ptp(values),
        values.size,
        note,
        length=len(values),
        rate=rate,
        content=digest_of(values),
        sketch=sketches.of_sound(values, rate),
    )


def _mixed(sample: Any) -> tuple[Sound, str]:
    if isinstance(sample, tuple) and isinstance(sample[0], np.ndarray):
        name, values, rate = (
            "an array",
            sample[0] - np.float32(128 * (sample[0].dtype == np.uint8)),
            sample[1],
        )
    elif isinstance(sample, np.ndarray):
        raise InputError("give a sound as a pair: (array, samples a second)")
    else:
        name, (values, rate) = str(excerpt := Excerpt.of(sample)), _decoded(excerpt)
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(
            f"{name}: its sampling rate is {rate:,} Hz, and the limits are {LOWEST_RATE} and {HIGHEST_RATE:,}"
        )
    if not np.isfinite(values).all():
        raise InputError(f"{name}: it holds values that are NaN or infinite")
    channels = values.reshape(len(values), -1)
    mono, powers = channels.mean(axis=1, dtype=np.float32), channels.var(axis=0)
    if mono.var() < 0.1 * powers.mean() / len(powers):
        return Sound(
            channels[:, powers.argmax()], int(rate)
        ), "have channels that cancel, so the loudest counts"
    return Sound(mono, int(rate)), ""


def _mp3(excerpt: Excerpt) -> tuple[np.ndarray, int]:
    """libsndfile guesses the length of an MP3 from its first frame, and reads no further."""
    import miniaudio

    try:
        about = miniaudio.mp3_get_info(content := excerpt.path.read_bytes())
        _refuse_long(excerpt, about.num_frames * about.nchannels)
        values = np.array(miniaudio.mp3_read_f32(content).samples, np.float32).reshape(-1, about.nchannels)
    except miniaudio.MiniaudioError as error:
        raise InputError(f"{excerpt.path}: cannot be read as a sound; is it cut short? ({error})") from None
    _refuse_fewer(excerpt, len(values), about.num_frames)
    return excerpt.cut(values), about.sample_rate


def _refuse_long(excerpt: Excerpt, values: int) -> None:
    if values > MOST_VALUES:
        raise InputError(
            f"{excerpt}: the limit is {MOST_VALUES:,} values. Cut it with 'start' and 'end', or an MP3 into "
            "several files."
        )


def _refuse_fewer(excerpt: Excerpt, count: int, promised: int) -> None:
    if count < 0.9 * promised:
        raise InputError(f"{excerpt.path}: the file is cut short: it has {count} of {promised} values")


def _decoded(excerpt: Excerpt) -> tuple[np.ndarray, int]:
    try:
        with excerpt.path.open("rb") as raw, soundfile.SoundFile(raw) as file:
            if file.subtype == "MPEG_LAYER_III" and file.format == "MP3":
                return _mp3(excerpt)
            _refuse_cut_short(excerpt.path, file.extra_info)
            _refuse_long(excerpt, len(wanted := excerpt.among(file.frames)) * file.channels)
            if wanted.start:
                file.seek(wanted.start)
            values = file.read(len(wanted), "float32")
    except (soundfile.LibsndfileError, OSError) as error:
        cause = getattr(error, "error_string", error)
        raise InputError(f"{excerpt.path}: cannot be read as a sound; is it cut short? ({cause})") from None
    _refuse_fewer(excerpt, len(values), len(wanted))
    return values, file.samplerate


def _refuse_cut_short(path: Path, log: str) -> None:
    """libsndfile reads what is there, and tells only its log that the header promised more."""
    for stated, actual in re.findall(r"(?im)^ *(?:riff|riff size|form) *: (\d+) \(should be (\d+)\)", log):
        if int(actual) + 1 < int(stated) < _UNKNOWN_SIZES:
            raise InputError(f"{path}: the file is cut short: it has {actual} of {stated} bytes")
