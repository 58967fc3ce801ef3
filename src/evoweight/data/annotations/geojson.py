"""QuPath's GeoJSON: the outlines on one image, in a file that is named after it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evoweight.data.annotations.rows import Annotation
from evoweight.data.media.kinds import IMAGE_SUFFIXES, suffix_of
from evoweight.data.media.outlines import box_about
from evoweight.support.errors import InputError, Notice, some


def features_in(content: Any) -> list[Any]:
    features = content if isinstance(content, list) else content.get("features", [content])
    return [each for each in features if isinstance(each, dict) and "geometry" in each]


def annotations(file: Path, content: Any, files: Sequence[Path], notes: list[Notice]) -> Iterator[Annotation]:
    image, features = _image(file, files), features_in(content)
    shapes = [
        each for each in features if (each["geometry"] or {}).get("type") in ("Polygon", "MultiPolygon")
    ]
    if others := len(features) - len(shapes):
        notes.append(
            Notice(f"{others} point(s) or line(s) enclose no pixels, and are left out", file=file.name)
        )
    # The regions that cells were detected in would be samples of another kind.
    cells = [
        each for each in shapes if (each.get("properties") or {}).get("objectType") in ("cell", "detection")
    ]
    if any(map(_label, cells)) or (cells and not any(map(_label, shapes))):
        if len(cells) < len(shapes):
            notes.append(
                Notice("it holds detected cells, so its other annotations are left out", file=file.name)
            )
        shapes = cells
    for each in shapes:
        kind, coordinates = each["geometry"]["type"], each["geometry"]["coordinates"]
        polygons = [coordinates] if kind == "Polygon" else coordinates
        outline = tuple(
            tuple(tuple((float(x), float(y)) for x, y, *_ in ring) for ring in of) for of in polygons
        )
        yield Annotation(image, _label(each), box_about(outline), outline)


def _label(feature: Any) -> str:
    given = (feature.get("properties") or {}).get("classification") or {}
    return (
        given if isinstance(given, str) else given.get("name") or ": ".join(given.get("names", ()))
    ).strip()


def _image(file: Path, files: Sequence[Path]) -> Path:
    images = [each for each in files if suffix_of(each) in IMAGE_SUFFIXES]
    fits = [each for each in images if file.stem in (each.name, each.stem, each.stem.removesuffix(".ome"))]
    if len(fits := [each for each in fits if each.parent == file.parent] or fits) != 1:
        found = f"but {some([each.name for each in fits])} all are" if fits else "and none is"
        raise InputError(f"{file}: one image must be named as it is, such as {file.stem}.svs, {found}")
    return fits[0]
