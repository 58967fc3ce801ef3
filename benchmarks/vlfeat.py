"""PHOW and Fisher vectors by VLFeat's C library, through ctypes."""

import ctypes
import os
from ctypes import POINTER, Structure, c_double, c_float, c_int, c_size_t, c_void_p
from ctypes.util import find_library

import numpy as np

_FLOAT = 1


class _Geometry(Structure):
    _fields_ = [(name, c_int) for name in ("orientations", "cells_x", "cells_y", "size_x", "size_y")]


class _Filter(Structure):
    """The start of VlDsiftFilter, whose setters are inline functions that the library does not export."""

    _fields_ = [
        *(
            (name, c_int)
            for name in ("width", "height", "step_x", "step_y", "min_x", "min_y", "max_x", "max_y")
        ),
        ("geometry", _Geometry),
        ("flat_window", c_int),
        ("window_size", c_double),
        ("frame_count", c_int),
        ("dimensions", c_int),
        ("frames", POINTER(c_double)),
        ("descriptors", POINTER(c_float)),
    ]


class VlFeat:
    def __init__(self) -> None:
        path = os.environ.get("VLFEAT_LIBRARY") or find_library("vl")
        if not path:
            raise SystemExit("install VLFeat (Debian: libvlfeat-dev), or set VLFEAT_LIBRARY to its libvl.so")
        self._vl = ctypes.CDLL(path)
        self._vl.vl_dsift_new_basic.restype = POINTER(_Filter)
        self._vl.vl_dsift_process.argtypes = [POINTER(_Filter), c_void_p]
        self._vl.vl_imsmooth_f.argtypes = [c_void_p, c_size_t, c_void_p, *[c_size_t] * 3, c_double, c_double]
        self._vl.vl_fisher_encode.argtypes = [
            c_void_p,
            c_int,
            c_void_p,
            c_size_t,
            c_size_t,
            *[c_void_p] * 3,
            c_size_t,
            c_int,
        ]

    def phow(self, grey: np.ndarray, sizes: tuple[int, ...], step: int) -> int:
        """Blur and describe at each size; return the number of descriptors. They stay unquantised in C."""
        height, width = grey.shape
        blurred, total = np.empty_like(grey), 0
        for size in sizes:
            self._vl.vl_imsmooth_f(
                blurred.ctypes.data, width, grey.ctypes.data, width, height, width, *[size / 6] * 2
            )
            dsift = self._vl.vl_dsift_new_basic(width, height, step, size)
            dsift.contents.min_x = dsift.contents.min_y = int(1.5 * (max(sizes) - size))
            dsift.contents.flat_window, dsift.contents.window_size = 1, 1.5
            self._vl.vl_dsift_process(dsift, blurred.ctypes.data)
            total += dsift.contents.frame_count
            self._vl.vl_dsift_delete(dsift)
        return total

    def fisher(self, points: np.ndarray, mixture: dict[str, np.ndarray]) -> np.ndarray:
        """Unnormalised, with every word's first-order residuals before the second-order ones."""
        means, variances, priors, points = (
            np.ascontiguousarray(values, np.float32)
            for values in (mixture["means"], mixture["variances"], mixture["priors"], points)
        )
        vector = np.empty(2 * means.size, np.float32)
        self._vl.vl_fisher_encode(
            *(vector.ctypes.data, _FLOAT, means.ctypes.data, *means.shape[::-1]),
            *(variances.ctypes.data, priors.ctypes.data, points.ctypes.data, len(points), 0),
        )
        return vector
