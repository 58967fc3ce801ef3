"""The one entry to every layout of data."""

from pathlib import Path

from evoweight.errors import InputError
from evoweight.samples.dataset import Dataset
from evoweight.samples.folders import read_folders
from evoweight.samples.sheets import read_sheet


def read_dataset(path: Path) -> Dataset:
    if not path.exists():
        raise InputError(f"{path}: no such folder or file")
    try:
        return read_folders(path) if path.is_dir() else read_sheet(path)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror})") from None
