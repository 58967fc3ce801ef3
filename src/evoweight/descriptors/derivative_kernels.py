"""The loops of Gaussian derivatives, and of the local shapes that are made of them."""

import numpy as np

from evoweight.support.compiled import kernel

_f32, _at = np.float32, np.uint64


@kernel("void(f4[::1], i8[::1], f4[:, ::1], f4[:, ::1])")
def _three_orders(source: np.ndarray, starts: np.ndarray, taps: np.ndarray, out: np.ndarray) -> None:
    """Each tap weighs the stretch of `source` from its start. Only those of order 1 are odd."""
    reach, (value, slope, curve) = len(starts) // 2, (out[0], out[1], out[2])
    # Unsigned indices spare the check for negative ones, so the loops vectorise.
    middle, even, bend = _at(starts[reach]), taps[0, reach], taps[2, reach]
    for x in range(_at(len(value))):
        value[x], slope[x], curve[x] = even * source[middle + x], 0, bend * source[middle + x]
    for tap in range(reach + 1, len(starts)):
        after, before = _at(starts[tap]), _at(starts[2 * reach - tap])
        even, odd, bend = taps[0, tap], taps[1, tap], taps[2, tap]
        for x in range(_at(len(value))):
            both = source[after + x] + source[before + x]
            value[x] += even * both
            curve[x] += bend * both
        for x in range(_at(len(value))):
            slope[x] += odd * (source[after + x] - source[before + x])


@kernel("f4[:, :, ::1](f4[:, ::1], f4[:, ::1], i8[::1], i8[::1], i8)")
def filtered(plane: np.ndarray, taps: np.ndarray, ys: np.ndarray, xs: np.ndarray, step: int) -> np.ndarray:
    """The fields of `Derivatives` at these rows and columns, which lie `step` apart."""
    (height, width), count = plane.shape, taps.shape[1]
    out, length = np.empty((6, len(ys), len(xs)), _f32), len(xs) + count // step + 1
    # Dealt into `step` phases, the pixels under one tap lie side by side.
    dealt_from = np.empty(step * length, np.uint32)
    for at in range(len(dealt_from)):
        dealt_from[at] = min(max(xs[0] - count // 2 + at % length * step + at // length, 0), width - 1)
    across = np.array([tap % step * length + tap // step for tap in range(count)])
    down, dealt = np.empty(count, np.int64), np.empty(len(dealt_from), _f32)
    lines, orders = np.empty((3, width), _f32), np.empty((3, len(xs)), _f32)
    for row in range(len(ys)):
        for tap in range(count):
            down[tap] = min(max(ys[row] + tap - count // 2, 0), height - 1) * width
        _three_orders(plane.reshape(-1), down, taps, lines)
        for along_y in range(3):
            for at in range(len(dealt)):
                dealt[at] = lines[along_y, dealt_from[at]]
            _three_orders(dealt, across, taps, orders)
            for along_x in range(3 - along_y):
                field = (along_x + along_y) * (along_x + along_y + 1) // 2 + along_y
                for x in range(len(xs)):
                    out[field, row, x] = orders[along_x, x]
    return out


@kernel("void(f4[:, ::1], f4[:, ::1], f4, f4[:, ::1])")
def fill_shapes(found: np.ndarray, outward: np.ndarray, faint: float, out: np.ndarray) -> None:
    """From the fields of `Derivatives`: the slope, the two main curvatures and that along the slope.

    If `out` has seven rows, the value comes first, and the slope and curvature `outward` come last.
    """
    sees_place, scales = len(out) > 4, np.empty(found.shape[1], _f32)
    x, y, xx, xy, yy, shape = found[1], found[2], found[3], found[4], found[5], out[int(sees_place) :]
    for at in range(len(x)):
        shape[0, at] = np.sqrt(x[at] * x[at] + y[at] * y[at])
    for at in range(len(x)):
        mean, skew = (xx[at] + yy[at]) / _f32(2), (xx[at] - yy[at]) / _f32(2)
        half_gap = np.sqrt(skew * skew + xy[at] * xy[at])
        shape[1, at], shape[2, at] = mean + half_gap, mean - half_gap
    for at in range(len(x)):
        along = x[at] * x[at] * xx[at] + _f32(2) * x[at] * y[at] * xy[at] + y[at] * y[at] * yy[at]
        shape[3, at] = along / (x[at] * x[at] + y[at] * y[at] + _f32(1e-6))
    if sees_place:
        for at in range(len(x)):
            out[0, at] = found[0, at]
        for at in range(len(x)):
            shape[4, at] = x[at] * outward[0, at] + y[at] * outward[1, at]
        for at in range(len(x)):
            u, v = outward[0, at], outward[1, at]
            along = u * u * xx[at] + _f32(2) * u * v * xy[at] + v * v * yy[at]
            shape[5, at] = along - (xx[at] + yy[at]) / _f32(2)
    scales[:] = 0
    for row in range(len(shape)):
        for at in range(len(x)):
            scales[at] += shape[row, at] * shape[row, at]
    for at in range(len(x)):
        scales[at] = _f32(0.5) / np.sqrt(np.sqrt(scales[at]) + faint)
    for row in range(len(shape)):
        for at in range(len(x)):
            shape[row, at] *= scales[at]
