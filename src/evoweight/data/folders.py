"""A folder of class folders, perhaps with a split or folds, or of files whose names give the class."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from evoweight.data.by_products import by_product_notes, by_products_among, names_by_products
from evoweight.data.dataset import MSR_NAME, Dataset, Sample, Side, found_in, side_named
from evoweight.data.media.kinds import (
    FRAME_FOLDER,
    IMAGE_SUFFIXES,
    MEDIA,
    PICTURE_MEDIA,
    is_dicom,
    rare_image_suffixes,
    suffix_of,
    suffixes_of,
)
from evoweight.data.source_words import STAIN, level_of_word, plain
from evoweight.support.errors import InputError, Notice, listed, some

_FOLD = re.compile(r"(?i)(fold|split|cv|k|part(ition)?|pli)[-_ ]?\d+")


class _Home(NamedTuple):
    """A folder whose files share a class."""

    folder: Path
    label: str
    side: Side | None = None
    fold: str = ""


def read_folders(
    root: Path, medium: str | None = None, labels: re.Pattern[str] | None = None, has_channels: bool = False
) -> Dataset:
    """`labels` finds the class in a sample's path. With `has_channels`, subfolders may be channels."""
    if not labels and any(MSR_NAME.match(entry.name) for entry in root.iterdir()):
        labels = MSR_NAME
    ignored, notes = list[Path](), list[Notice]()
    homes, layout = _homes(root if labels else _unwrapped(root), bool(labels), has_channels, ignored, notes)
    home_of = {path: home for home in homes for path in sorted(files_under(home.folder, ignored))}
    chosen = samples_among(home_of, medium, ignored)
    if not chosen:
        raise InputError(
            f"{root}: no {medium or 'samples'} in class folders. It holds "
            f"{by_suffix(ignored) or 'no files'}. Expected a layout like {root}/<class>/<file>, or set "
            "'label_pattern' to find the class in each name."
        )
    made = by_products_among({path: home_of[file] for path, file in chosen.items()})
    chosen = {path: file for path, file in chosen.items() if path not in made}
    notes += by_product_notes(made, root)
    names, places = (
        [path.relative_to(root).as_posix() for path in chosen],
        [home_of[f] for f in chosen.values()],
    )
    classes = found_in(names, labels, "label_pattern") if labels else [home.label for home in places]
    samples = [
        Sample(name, path, label, side=home.side, fold=home.fold)
        for name, path, label, home in zip(names, chosen, classes, places, strict=True)
    ]
    ignored += {home.folder for home in homes} - {home.folder for home in places}
    if left := sorted({os.fsencode(path.relative_to(root)).decode(errors="replace") for path in ignored}):
        kinds = by_suffix(ignored) or "empty folders"
        notes.append(Notice(f"ignored, as not a sample in a class folder ({kinds})", some(left, 20)))
    # Python gives the bytes of a name that is not UTF-8 as surrogates, which no table could hold.
    garbled = {sample for sample in samples if re.search("[\udc80-\udcff]", sample.name)}
    problems = sorted(
        f"{os.fsencode(sample.path)!r}: its name is not UTF-8. Rename it." for sample in garbled
    )
    usable = tuple(sample for sample in samples if sample not in garbled)
    return Dataset(usable, tuple(notes), tuple(problems), layout)


def _unwrapped(root: Path) -> Path:
    """Unpacking often puts one more folder about the class folders. A lone class of patients is none."""
    while len(inner := subfolders(root)) == 1 and (names := [sub.name for sub in subfolders(inner[0])]):
        if any(map(_is_a_source, names)):
            break
        root = inner[0]
    return root


def _homes(
    root: Path, is_flat: bool, has_channels: bool, ignored: list[Path], notes: list[Notice]
) -> tuple[list[_Home], str]:
    """The class folders, and a few words on the layout.

    `is_flat` says that names give the classes, and not folders.
    """
    strays: list[Path] = []
    inside = {top: {sub.name for sub in subfolders(top)} for top in subfolders(root, strays)}
    sides = {top: side_named(top.name, among_words=bool(inside[top])) for top in inside}
    layout, tops = "class folders", [_Home(root, "")]
    # A lone `train` among other folders is a class: the vehicle.
    if "train" in sides.values() and len({*sides.values()} - {None}) > 1:
        labelled = [top for top in inside if sides[top] and (inside[top] or is_flat)]
        if others := [top.name for top in inside if not sides[top] and inside[top]]:
            raise InputError(
                f"{root}: a given split has folders for training, validation and test, but here is also "
                f"{some(others)}. Merge it into one of them, or list the samples in a sheet."
            )
        notes += [
            Notice("a folder has no class folders, so no labels, and is left out", f"{top.name}/")
            for top in inside
            if top not in labelled
        ]
        is_split = len({sides[top] for top in labelled}) > 1
        tops = [_Home(top, "", sides[top] if is_split else None) for top in labelled]
        layout = f"class folders under {listed(f'{top.name}/' for top in labelled or inside)}"
        strays += [file for top in inside if not labelled for file in files_under(top, [])]
    elif len(inside) > 1 and not is_flat and len(shared := set.intersection(*inside.values())) > 1:
        if all(side_named(sub, True) for names in inside.values() for sub in names):
            homes = [
                _Home(sub, top.name, side_named(sub.name, True))
                for top in inside
                for sub in subfolders(top, strays)
            ]
            ignored += strays
            return homes, f"class folders that each hold {listed(sorted(shared))}"
        if all(_FOLD.fullmatch(top.name) for top in inside):
            tops, layout = [_Home(top, "", fold=top.name) for top in inside], "class folders under folds"
        elif len(shared) > len(set.union(*inside.values())) / 2 and not (
            has_channels or all(_is_a_source(name) or STAIN.fullmatch(name) for name in shared)
        ):
            raise InputError(
                f"{root}: every top folder holds the same subfolders ({some(sorted(shared))}), so either "
                "may be the classes. If the subfolders are, set label_pattern='/([^/]+)/'. If the top "
                "folders are, set label_pattern='^[^/]+'. If they are a split, name them train and test."
            )
    ignored += strays if tops[:1] != [_Home(root, "")] else []
    if is_flat:
        return tops, "files whose names give the class"
    homes = [
        top._replace(folder=sub, label=sub.name) for top in tops for sub in subfolders(top.folder, ignored)
    ]
    made = [home for home in homes if _holds_by_products(home, homes)]
    notes += (
        Notice("a folder holds masks or pictures of the other images, and is no class", f"{h.label}/")
        for h in made
    )
    return [home for home in homes if home not in made], layout


def _holds_by_products(home: _Home, homes: list[_Home]) -> bool:
    """It has a name such as masks, and its files are named after those of two or more classes beside it."""
    others = [each for each in homes if each != home and each.folder.parent == home.folder.parent]
    if not names_by_products(home.label) or len(others) < 2:
        return False
    files = list(files_under(home.folder, []))
    made = by_products_among(
        dict.fromkeys([*files, *(f for each in others for f in files_under(each.folder, []))])
    )
    return home.label.endswith("s") and made.keys() >= {*files}


def _is_a_source(folder: str) -> bool:
    """A subfolder such as patient03 or masks is no class."""
    word = re.sub(r"[\W\d_]+$", "", plain(folder))
    return bool(
        names_by_products(folder) or word == "images" or (word != plain(folder) and level_of_word(word))
    )


def by_suffix(paths: Iterable[Path]) -> str:
    """How many files have each suffix, such as "20 .ogg (audio), 1 .txt"."""
    counts = Counter(path.suffix.lower() or "without a suffix" for path in set(paths) if not path.is_dir())
    media = {suffix: name for name in ("video", "audio", "images") for suffix in suffixes_of([name])}
    return some(
        [
            f"{count} {suffix}{f' ({media[suffix]})' if suffix in media else ''}"
            for suffix, count in counts.most_common()
        ]
    )


def samples_among(files: Collection[Path], medium: str | None, ignored: list[Path]) -> dict[Path, Path]:
    """Each sample's path, with one of its files. They have the first format that is not just a stray."""
    formats = (
        (*MEDIA[medium].formats, *MEDIA[medium].borrowed)
        if medium
        else [f for m in MEDIA.values() for f in m.formats]
    )
    candidates, rare = [], rare_image_suffixes({file.suffix.lower() for file in files})
    for suffixes in formats:
        if suffixes != FRAME_FOLDER:
            wanted = {*suffixes, *(rare if suffixes == IMAGE_SUFFIXES else ())}
            takes_dicom = ".dcm" in wanted
            candidates.append(
                {f: f for f in files if suffix_of(f) in wanted or (takes_dicom and is_dicom(f))}
            )
        elif medium and medium not in PICTURE_MEDIA:
            candidates.append({f.parent: f for f in files if f.suffix.lower() in IMAGE_SUFFIXES})
    chosen = next(of_format for of_format in candidates if 4 * len(of_format) >= max(map(len, candidates)))
    ignored += (file for file in files if file not in chosen and file.parent not in chosen)
    return chosen


def is_folder(path: Path) -> bool:
    """OME-Zarr is a folder on the disk, but stands for a file."""
    return path.is_dir() and suffix_of(path) != ".zarr"


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def subfolders(parent: Path, ignored: list[Path] | None = None) -> list[Path]:
    entries = {
        entry.name: entry.is_dir() and not is_hidden(entry.name) and not entry.name.lower().endswith(".zarr")
        for entry in os.scandir(parent)
    }
    if ignored is not None:
        ignored += (parent / name for name in entries if not entries[name])
    return [parent / name for name in sorted(filter(entries.get, entries))]


def files_under(folder: Path, ignored: list[Path]) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        if is_hidden(entry.name):
            ignored.append(Path(entry.path))
        elif entry.is_dir() and not entry.name.lower().endswith(".zarr"):
            # A link to a folder above it would never end.
            if not (entry.is_symlink() and folder.resolve().is_relative_to(Path(entry.path).resolve())):
                yield from files_under(Path(entry.path), ignored)
        else:
            yield Path(entry.path)
