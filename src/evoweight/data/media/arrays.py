"""Named arrays from NumPy's and MATLAB's files. Nothing is unpickled."""

import warnings
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from evoweight.support.errors import InputError

_MOST_BYTES = 32 << 30


def read_arrays(path: Path, mapped: bool = False, only: str | None = None) -> dict[str, Any]:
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
            return {name.lower(): loaded[name] for name in loaded if only in (None, name.lower())}
    except Exception as error:  # These readers raise many kinds on a damaged file.
        advice = " Save text as array.astype(str), not as objects." if "Object arrays" in str(error) else ""
        raise InputError(f"{path}: cannot be read ({error}).{advice}") from None


def array_names(path: Path) -> list[str]:
    """Those in an .npz file, in lower case. A damaged file has none here, and is refused when it is read."""
    with (
        suppress(zipfile.BadZipFile, OSError, NotImplementedError, ValueError),
        zipfile.ZipFile(path) as archive,
    ):
        return [name.removesuffix(".npy").lower() for name in archive.namelist()]
    return []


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


def texts_of(values: Any) -> list[str]:
    """Labels stay text, and a whole number is the same label whatever its type. NaN is no label."""

    def text(value: Any) -> str:
        if isinstance(value, float):
            return "" if np.isnan(value) else str(int(value)) if value.is_integer() else str(value)
        return (value.decode() if isinstance(value, bytes) else str(value)).strip()

    return [text(value) for value in np.ravel(values).tolist()]
