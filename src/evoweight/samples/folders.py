"""A folder of class folders, perhaps under `train/` and `test/`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from evoweight.errors import InputError, some
from evoweight.samples.arrays import ARRAY_SUFFIXES
from evoweight.samples.dataset import Dataset, Sample, Side, side_named

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".pgm", ".ppm", ".pbm"}

_VALIDATION_NAMES = {"val", "valid", "validation"}


def read_folders(root: Path) -> Dataset:
    """Of images or, if there are none, of files of descriptors."""
    for suffixes in (IMAGE_SUFFIXES, ARRAY_SUFFIXES):
        if (dataset := _read(root, suffixes)).samples:
            return dataset
    raise InputError(f"{root}: no images in class folders. Expected a layout like {root}/<class>/<image>.")


def _read(root: Path, suffixes: set[str]) -> Dataset:
    ignored: list[Path] = []
    samples: list[Sample] = []
    for parent, side in _sides(root, ignored):
        for folder in _subfolders(parent, ignored):
            files = sorted(files_under(folder, suffixes, ignored))
            if not files:
                ignored.append(folder)
            samples += [
                Sample(path.relative_to(root).as_posix(), path, folder.name, "", side) for path in files
            ]
    names = sorted({os.fsencode(path.relative_to(root)).decode(errors="replace") for path in ignored})
    warnings = (f"ignored, as not a sample in a class folder: {some(names, 20)}",) if names else ()
    # Python gives the bytes of a name that is not UTF-8 as surrogates, which no table could hold.
    garbled = {sample for sample in samples if re.search("[\udc80-\udcff]", sample.name)}
    problems = sorted(
        f"{os.fsencode(sample.path)!r}: its name is not UTF-8. Rename it." for sample in garbled
    )
    return Dataset(tuple(sample for sample in samples if sample not in garbled), warnings, tuple(problems))


def _sides(root: Path, ignored: list[Path]) -> list[tuple[Path, Side | None]]:
    folders = [(folder, side_named(folder.name)) for folder in _subfolders(root, ignored)]
    sides = {side for _, side in folders}
    has_validation = any(folder.name.casefold() in _VALIDATION_NAMES for folder, _ in folders)
    # A lone `train` among other folders is a class: the vehicle.
    if not ({"train", "test"} <= sides or ("train" in sides and has_validation)):
        return [(root, None)]
    others = [folder.name for folder, side in folders if side is None]
    if others:
        raise InputError(
            f"{root}: a given split has just the folders train/ and test/, but here is also {some(others)}. "
            "Merge it into one of them, or list the samples in a sheet."
        )
    return folders


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def _subfolders(parent: Path, ignored: list[Path]) -> list[Path]:
    entries = sorted(parent.iterdir())
    folders = [entry for entry in entries if entry.is_dir() and not is_hidden(entry.name)]
    ignored += set(entries) - set(folders)
    return folders


def files_under(folder: Path, suffixes: set[str], ignored: list[Path]) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        path = Path(entry.path)
        if is_hidden(entry.name):
            ignored.append(path)
        elif entry.is_dir():
            yield from files_under(path, suffixes, ignored)
        elif path.suffix.lower() in suffixes:
            yield path
        else:
            ignored.append(path)
