"""Local descriptors made elsewhere: one array a sample, with or without positions."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.data.layout import Grids
from evoweight.data.media.arrays import read_arrays
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import Finding
from evoweight.support.errors import InputError

_SIFT_DIMENSIONS = 128


def read(sample: Any, packed_bits: bool | None, grids: Grids) -> tuple[np.ndarray, np.ndarray]:
    """Read a file, an array of descriptors, or a pair of descriptors and positions."""
    if isinstance(sample, Excerpt):
        raise InputError(
            f"{sample}: descriptors have no frames. Name the features, or drop 'start' and 'end'."
        )
    if isinstance(sample, str | PathLike):
        name, arrays = str(sample), read_arrays(Path(sample))
        if (
            name.lower().endswith(".mat")
            and np.ndim(arrays.get("descriptors", next(iter(arrays.values()), 0))) == 1
        ):
            # The reader drops an axis of length 1.
            arrays = {
                key: array if key == "size" else np.reshape(array, (1, -1)) for key, array in arrays.items()
            }
    else:
        parts = sample if isinstance(sample, tuple) else (sample,)
        name, arrays = "descriptor array", dict(zip(("descriptors", "positions"), parts, strict=False))
    try:
        vectors = _vectors(arrays, packed_bits)
        return vectors, _positions(arrays, len(vectors), grids)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def inspect(sample: Any, **reading: Any) -> Finding:
    vectors, _ = read(sample, **reading)
    return Finding(
        f"{vectors.shape[1]} dimensions" if len(vectors) else "", not np.any(vectors), vectors.size
    )


def _vectors(arrays: dict[str, Any], packed_bits: bool | None) -> np.ndarray:
    given = next(iter(arrays.values())) if len(arrays) == 1 else arrays.get("descriptors")
    if given is None:
        raise InputError(f"no array is called 'descriptors'; it holds {', '.join(arrays)}")
    vectors = np.asarray(given)
    if vectors.size == 0:
        return np.empty((0, 0), np.float32)
    if vectors.ndim != 2 or vectors.dtype.kind not in "buif":
        raise InputError(
            f"expected numbers shaped (descriptors, dimensions), not {vectors.dtype} {vectors.shape}"
        )
    if packed_bits:
        if vectors.dtype != np.uint8:
            raise InputError(f"'packed_bits' is set, which needs uint8 values, not {vectors.dtype}")
        # On bits, the squared distance that k-means uses is the Hamming distance.
        return np.unpackbits(vectors, axis=1)
    if vectors.dtype == np.uint8 and packed_bits is None and vectors.shape[1] != _SIFT_DIMENSIONS:
        raise InputError(
            "its bytes may be packed bits, as ORB's and BRISK's are. Set "
            "'features.descriptors.packed_bits' to true if so, and to false if they are numbers."
        )
    if len(bad := np.argwhere(~(np.abs(vectors, dtype=float) < 1e15))):
        raise InputError(f"descriptor {bad[0, 0]} holds {vectors[tuple(bad[0])]}")
    return np.ascontiguousarray(vectors, np.float32)


def _positions(arrays: dict[str, Any], count: int, grids: Grids) -> np.ndarray:
    if count == 0 or all(grid in (1, (1, 1)) for grid in grids):
        return np.zeros((count, 2))
    if "positions" not in arrays:
        raise InputError("a pyramid needs an array 'positions'. Add it, or set 'grids' to [1].")
    given = np.asarray(arrays["positions"], float)
    if given.shape not in ((count,), (count, 1), (count, 2)):
        raise InputError(f"'positions' is shaped {given.shape}, but there are {count} descriptors")
    given = given.reshape(count, -1) / np.ravel(arrays.get("size", 1))
    if not ((given >= 0) & (given <= 1)).all():
        raise InputError(
            "'positions' must lie within 0 to 1, or within 0 to the array 'size' (width, height)"
        )
    return np.pad(given, ((0, 0), (0, 2 - given.shape[1])))
