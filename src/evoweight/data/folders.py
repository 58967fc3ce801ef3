"""A folder of class folders, perhaps under `train/` and `test/`, or of files whose names give the class."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from evoweight.data.dataset import MSR_NAME, Dataset, Sample, Side, found_in, side_named
from evoweight.data.media.kinds import FRAME_FOLDER, IMAGE_SUFFIXES, MEDIA
from evoweight.support.errors import InputError, some

_VALIDATION_NAMES = {"val", "valid", "validation"}


def read_folders(root: Path, medium: str | None = None, labels: re.Pattern[str] | None = None) -> Dataset:
    """`labels` finds the class in a sample's path."""
    if not labels and any(MSR_NAME.match(entry.name) for entry in root.iterdir()):
        labels = MSR_NAME
    ignored: list[Path] = []
    homes = [
        (folder, side)
        for parent, side in _sides(root, ignored)
        for folder in ([parent] if labels else _subfolders(parent, ignored))
    ]
    home_of = {path: home for home in homes for path in sorted(files_under(home[0], ignored))}
    chosen = samples_among(home_of, medium, ignored)
    if not chosen:
        raise InputError(
            f"{root}: no {medium or 'samples'} in class folders. Expected a layout like "
            f"{root}/<class>/<file>, or set 'label_pattern' to find the class in each name."
        )
    names = [path.relative_to(root).as_posix() for path in chosen]
    places = [home_of[file] for file in chosen.values()]
    classes = found_in(names, labels, "label_pattern") if labels else [folder.name for folder, _ in places]
    samples = [
        Sample(name, path, label, "", side)
        for name, path, label, (_, side) in zip(names, chosen, classes, places, strict=True)
    ]
    ignored += {folder for folder, _ in homes} - {folder for folder, _ in places}
    left = sorted({os.fsencode(path.relative_to(root)).decode(errors="replace") for path in ignored})
    warnings = (f"ignored, as not a sample in a class folder: {some(left, 20)}",) if left else ()
    # Python gives the bytes of a name that is not UTF-8 as surrogates, which no table could hold.
    garbled = {sample for sample in samples if re.search("[\udc80-\udcff]", sample.name)}
    problems = sorted(
        f"{os.fsencode(sample.path)!r}: its name is not UTF-8. Rename it." for sample in garbled
    )
    return Dataset(tuple(sample for sample in samples if sample not in garbled), warnings, tuple(problems))


def samples_among(files: Collection[Path], medium: str | None, ignored: list[Path]) -> dict[Path, Path]:
    """Each sample's path, with one of its files. They have the first format that is not just a stray."""
    formats = MEDIA[medium].formats if medium else [f for m in MEDIA.values() for f in m.formats]
    candidates = []
    for suffixes in formats:
        if suffixes != FRAME_FOLDER:
            candidates.append({file: file for file in files if file.suffix.lower() in suffixes})
        elif medium:
            candidates.append({f.parent: f for f in files if f.suffix.lower() in IMAGE_SUFFIXES})
    chosen = next(found for found in candidates if 4 * len(found) >= max(map(len, candidates)))
    ignored += (file for file in files if file not in chosen and file.parent not in chosen)
    return chosen


def _sides(root: Path, ignored: list[Path]) -> list[tuple[Path, Side | None]]:
    strays: list[Path] = []
    folders = [(folder, side_named(folder.name)) for folder in _subfolders(root, strays)]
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
    ignored += strays
    return folders


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def _subfolders(parent: Path, ignored: list[Path]) -> list[Path]:
    entries = sorted(parent.iterdir())
    folders = [entry for entry in entries if entry.is_dir() and not is_hidden(entry.name)]
    ignored += set(entries) - set(folders)
    return folders


def files_under(folder: Path, ignored: list[Path]) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        if is_hidden(entry.name):
            ignored.append(Path(entry.path))
        elif entry.is_dir():
            yield from files_under(Path(entry.path), ignored)
        else:
            yield Path(entry.path)
