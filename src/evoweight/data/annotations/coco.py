"""COCO: one JSON file that lists images, classes and boxes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evoweight.data.annotations.rows import Annotation
from evoweight.support.errors import Notice


def is_coco(content: Any) -> bool:
    return isinstance(content, dict) and {"images", "annotations", "categories"} <= content.keys()


def annotations(file: Path, content: Any, notes: list[Notice]) -> Iterator[Annotation]:
    names = {category["id"]: str(category["name"]).strip() for category in content["categories"]}
    # The images of annotations/instances_val.json lie in val/ or in images/val/.
    part = file.stem.rpartition("_")[2]
    folders = [
        top / sub
        for top in (file.parent, file.parent / "..")
        for sub in (part, f"images/{part}", "", "images")
    ]
    images = {}
    for image in content["images"]:
        name = image["file_name"].replace("\\", "/")
        places = (folder / end for end in (name, name.rpartition("/")[2]) for folder in folders)
        images[image["id"]] = next(filter(Path.exists, places), file.parent / name)
    single = [each for each in content["annotations"] if not each.get("iscrowd")]
    if crowds := len(content["annotations"]) - len(single):
        notes.append(
            Notice(f"{crowds} annotation(s) mark a crowd of objects, and are left out", file=file.name)
        )
    for each in single:
        left, top, width, height = map(float, each["bbox"])
        yield Annotation(
            images[each["image_id"]], names[each["category_id"]], (left, top, left + width, top + height)
        )
