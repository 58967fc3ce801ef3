"""Named arrays from NumPy's and MATLAB's files. Nothing is unpickled."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.support.errors import InputError

_MOST_BYTES = 32 << 30


def read_arrays(path: Path, mapped: bool = False) -> dict[str, Any]:
    """The file's arrays, by their names in lower case. The array of a .npy file has an empty name."""
    try:
        if path.suffix.lower() == ".mat":
            from pymatreader import read_mat  # Slow to import, and rarely needed.

            with warnings.catch_warnings(action="ignore"):
                found = read_mat(path)
            # MATLAB's own classes come without a name or without a value.
            return {
                n.lower(): own
                for n, own in found.items()
                if n[0] not in "_#" and n != "None" and own is not None
            }
        loaded = np.load(path, mmap_mode="r" if mapped else None, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            if sum(member.file_size for member in loaded.zip.infolist()) > _MOST_BYTES:
                raise ValueError("it unpacks to over 32 GB")
            return {name.lower(): loaded[name] for name in loaded}
    except Exception as error:  # These readers raise many kinds on a damaged file.
        advice = " Save text as array.astype(str), not as objects." if "Object arrays" in str(error) else ""
        raise InputError(f"{path}: cannot be read ({error}).{advice}") from None


def read_array(path: Path, name: str) -> np.ndarray:
    """The file's only array, or the one of this name. A .npy file is mapped, and not read into memory."""
    arrays = read_arrays(path, mapped=True)
    if len(arrays) != 1 and name not in arrays:
        raise InputError(f"{path}: no array is called '{name}'; it holds {', '.join(arrays)}")
    found = np.asarray(arrays.get(name, next(iter(arrays.values()))))
    if found.dtype.kind not in "buif":
        raise InputError(f"{path}: expected numbers, not {found.dtype}")
    return found


def first_of(arrays: Mapping[str, Any], *names: str) -> Any:
    return next((arrays[name] for name in names if name in arrays), None)
