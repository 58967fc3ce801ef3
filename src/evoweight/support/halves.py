"""Half precision, which NumPy converts to and from many times more slowly than this."""

import numpy as np

from evoweight.support.compiled import kernel

LARGEST = float(np.finfo(np.float16).max)
_u32, _f32 = np.uint32, np.float32
_LEAST_NORMAL = _f32(2.0**-14)
_EXPONENT_GAP = _u32(112 << 23)


def to_halves(values: np.ndarray) -> np.ndarray:
    """A flat array of halves. Values are rounded to the nearest, and cut to the largest."""
    halves = np.empty(values.size, np.uint16)
    _narrow(np.require(values, np.float32, ["C", "W"]).ravel(), halves)
    return halves.view(np.float16)


def from_halves(halves: np.ndarray) -> np.ndarray:
    values = np.empty(halves.shape, np.float32)
    _widen(np.require(halves, requirements=["C", "W"]).view(np.uint16).ravel(), values.ravel())
    return values


@kernel("void(f4[::1], u2[::1])")
def _narrow(values: np.ndarray, halves: np.ndarray) -> None:
    for at in range(len(values)):
        size = min(abs(values[at]), _f32(LARGEST))
        bits = _f32(size).view(np.uint32)
        normal = _u32(bits - _EXPONENT_GAP + _u32(0xFFF) + (bits >> _u32(13) & _u32(1))) >> _u32(13)
        # The last digits of a float near 0.5 are the steps of the smallest halves.
        tiny = _f32(size + _f32(0.5)).view(np.uint32) & _u32(0x7FF)
        sign = _f32(values[at]).view(np.uint32) >> _u32(16) & _u32(0x8000)
        halves[at] = sign | (tiny if size < _LEAST_NORMAL else normal)


@kernel("void(u2[::1], f4[::1])")
def _widen(halves: np.ndarray, values: np.ndarray) -> None:
    for at in range(len(halves)):
        bits = _u32(halves[at] & 0x7FFF)
        gap = _u32(_EXPONENT_GAP * _u32(2 if bits >= 0x7C00 else 1))
        normal = _u32((bits << _u32(13)) + gap).view(np.float32)
        size = _f32(np.int32(bits)) * _f32(2.0**-24) if bits < 0x400 else normal
        values[at] = -size if halves[at] & 0x8000 else size
