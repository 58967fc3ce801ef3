"""A short text that a sample shares, nearly, with its copies and with no other sample.

A picture's sketch is the signs of a square of cosine coefficients of its detail. Different samples often
share their outline, which a few large coefficients hold. Signs let the many others count as much. The
larger half is marked, since saving a file again may change the signs of the rest.
"""

import base64
from collections.abc import Sequence
from functools import cache

import numpy as np
import PIL.Image

SIDE = 20
_GRID, _STEPS = 32, 64
_FAINTEST_DETAIL, _FAINTEST_SOUND = 0.02, 0.1
"""As shares of the picture's contrast. Fainter detail is lost when a file is saved again."""
_LOWEST_PITCH, _HIGHEST_PITCH, _FRAME_SECONDS, _MOST_FRAMES = 100, 3400, 0.032, 2048


def of_image(bands: np.ndarray) -> str:
    """From (height, width, bands) in any units."""
    grey = bands @ np.ones(bands.shape[2], np.float32) if bands.shape[2] > 1 else bands[..., 0]
    return _of_picture(grey, _FAINTEST_DETAIL)


def of_sound(values: np.ndarray, rate: int) -> str:
    """From the spectrogram over the pitches that every codec keeps, without the silence at its ends."""
    length = max(8, round(_FRAME_SECONDS * rate))
    energy = np.cumsum(np.square(values - values.mean()), dtype=float)
    first, last = np.searchsorted(energy, energy[-1] * np.array([0.01, 0.99]))
    count = int(np.clip(4 * (last - first) // length, _GRID, _MOST_FRAMES))
    starts = np.linspace(first, last, count).astype(int)
    frames = np.pad(values, (length // 2, length))[starts[:, None] + np.arange(length)] * np.hanning(length)
    pitches = np.fft.rfftfreq(length, 1 / rate)
    is_kept = (pitches >= _LOWEST_PITCH) & (pitches <= _HIGHEST_PITCH)
    spectrogram = abs(np.fft.rfft(frames))[:, is_kept if is_kept.sum() > 8 else slice(None)]
    return _of_picture(np.sqrt(spectrogram), _FAINTEST_SOUND)


def of_series(values: np.ndarray) -> str:
    """The sizes of the cosine coefficients of (steps, channels), which no gain, offset or flip changes.

    Different series can be far more alike than pictures are, so this sketch keeps numbers and not signs.
    """
    spread = values.std(axis=0)
    channels = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    resized = _resized(channels.T, channels.shape[1], _STEPS)
    sizes = np.linalg.norm(resized @ _cosines(_STEPS).T, axis=0)
    if len(values) < _STEPS // 4 or not (length := np.linalg.norm(sizes)):
        return ""
    return base64.b64encode((sizes / length).astype(np.float32).tobytes()).decode()


def series_vectors(sketches: Sequence[str]) -> np.ndarray:
    """As (samples, coefficients), each of unit length."""
    return _bytes_of(sketches).view(np.float32).astype(float)


def picture_orientations(sketches: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The signs, and the marks of the larger coefficients, under each of the 8 flips and quarter turns.

    Both are packed, as (8 * samples, bytes). A flip changes the signs of the odd coefficients along its
    axis, and a turn also transposes them.
    """
    bits = np.unpackbits(_bytes_of(sketches), axis=1).reshape(-1, 2, SIDE, SIDE)
    odd, signs, marks = np.arange(SIDE, dtype=np.uint8) % 2, [], []
    for squares in (bits, bits.swapaxes(2, 3)):
        for down, across in np.ndindex(2, 2):
            flipped = squares[:, 0] ^ (down * odd[:, None]) ^ (across * odd)
            signs.append(np.packbits(flipped.reshape(len(bits), -1), axis=1))
            marks.append(np.packbits(squares[:, 1].reshape(len(bits), -1), axis=1))
    return np.vstack(signs), np.vstack(marks)


def _bytes_of(sketches: Sequence[str]) -> np.ndarray:
    return np.frombuffer(b"".join(map(base64.b64decode, sketches)), np.uint8).reshape(len(sketches), -1)


def _of_picture(picture: np.ndarray, faintest: float) -> str:
    """Detail is divided by its local strength, so that a plain background counts as much as an edge.

    A picture that is flat, or as regular as a drawing, has no sketch: most of its signs are rounding errors.
    """
    small = _resized(picture, _GRID, _GRID)
    detail = _blurred(small, 0.6) - _blurred(small, 1.6)
    if min(picture.shape) < SIDE // 2 or not 0 < small.std() < np.inf:
        return ""
    strength = _blurred(np.square(detail), 2.0) + np.square(faintest * small.std())
    cosines = _cosines(_GRID)[:SIDE]
    coefficients = cosines @ (detail / np.sqrt(strength)) @ cosines.T
    sizes = np.sort(abs(coefficients), axis=None)
    if sizes[len(sizes) // 4] < 1e-4 * coefficients.std():
        return ""
    is_large = abs(coefficients) >= sizes[len(sizes) // 2]
    return base64.b64encode(np.packbits([coefficients > 0, is_large]).tobytes()).decode()


def _resized(values: np.ndarray, height: int, width: int) -> np.ndarray:
    picture = PIL.Image.fromarray(np.ascontiguousarray(values, np.float32))
    return np.asarray(picture.resize((width, height), PIL.Image.Resampling.BILINEAR), float)


def _blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    return _gaussian(sigma) @ values @ _gaussian(sigma).T


@cache
def _gaussian(sigma: float) -> np.ndarray:
    weights = np.exp(-np.square(np.subtract.outer(range(_GRID), range(_GRID)) / sigma) / 2)
    return weights / weights.sum(axis=1, keepdims=True)


@cache
def _cosines(size: int) -> np.ndarray:
    """The matrix of the cosine transform. SciPy's would slow the start of every prediction."""
    waves = np.cos(np.pi * np.outer(range(size), np.arange(size) + 0.5) / size)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)
