"""Finds the annotations that a file or a folder holds, whatever their format."""

from collections.abc import Iterator
from pathlib import Path

from evoweight.data.annotations import coco, geojson, yolo
from evoweight.data.annotations.rows import Annotation, json_in, sheet_of
from evoweight.data.dataset import side_named
from evoweight.data.folders import files_under, subfolders
from evoweight.data.tables.spreadsheet import Spreadsheet
from evoweight.support.errors import InputError, Notice

_FOLDERS = {"images", "imgs", "slides", "labels", "annotations", "geojson", "data", "obj_train_data"}
_JSON = (".json", ".geojson")


def annotated(path: Path, needs_labels: bool = True) -> Spreadsheet | None:
    """Its annotations as a sheet. None if it has none, or has class folders, which go first."""
    is_folder = path.is_dir()
    if (is_folder and _has_classes(path)) or (
        not is_folder and path.suffix.lower() not in (*_JSON, ".yaml", ".yml")
    ):
        return None
    if path.suffix.lower() in _JSON and not is_folder:
        listed, files = (
            [path],
            [
                *path.parent.glob("*"),
                *(f for name in sorted(_FOLDERS) for f in path.parent.glob(f"../{name}/*")),
            ],
        )
        files += (file for name in sorted(_FOLDERS) for file in path.parent.glob(f"{name}/*"))
    else:
        files = sorted(files_under(path if is_folder else path.parent, []))
        listed = [file for file in files if file.suffix.lower() in _JSON and is_folder]
    notes: list[Notice] = []
    found = [each for file in listed for each in _in_json(file, files, notes)]
    if (
        not found
        and path.suffix.lower() not in _JSON
        and yolo.text_files(files)
        and (needs_labels or not is_folder)
    ):
        found = list(yolo.annotations(files))
    return sheet_of(path, found, needs_labels, notes) if found or not is_folder else None


def _has_classes(folder: Path, depth: int = 0) -> bool:
    """A lone folder about all the others is none."""
    inner = subfolders(folder)
    is_wrapper = len(inner) == 1 and not depth and bool(subfolders(inner[0]))
    return any(
        not (is_wrapper or sub.name.lower() in _FOLDERS or side_named(sub.name, among_words=True))
        or _has_classes(sub, depth + 1)
        for sub in inner
    )


def _in_json(file: Path, files: list[Path], notes: list[Notice]) -> Iterator[Annotation]:
    try:
        if coco.is_coco(content := json_in(file)):
            yield from coco.annotations(file, content, notes)
        elif isinstance(content, list | dict) and geojson.features_in(content):
            yield from geojson.annotations(file, content, files, notes)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{file}: an annotation lacks a part, or names an image or a class that is not listed ({error!r})"
        ) from None
