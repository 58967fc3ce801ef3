"""YOLO: a text file for each image, with a class and a box or a polygon on each line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import PIL.Image
import yaml
from PIL import ExifTags

from evoweight.data.annotations.rows import Annotation
from evoweight.data.media.kinds import IMAGE_SUFFIXES
from evoweight.data.tables.text import text_of
from evoweight.support.errors import InputError

_LISTS_OF_NAMES = ("classes.txt", "obj.names", "_darknet.labels")


def text_files(files: Sequence[Path]) -> dict[Path, Path]:
    """By image. It lies beside the image, or in the same place under labels/ as that under images/."""
    present, texts = set(files), dict[Path, Path]()
    for image in (file for file in files if file.suffix.lower() in IMAGE_SUFFIXES):
        parts = list(image.with_suffix(".txt").parts)
        if "images" in parts:
            parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
        if text := next(
            (text for text in (Path(*parts), image.with_suffix(".txt")) if text in present), None
        ):
            texts[image] = text
    return texts


def annotations(files: Sequence[Path]) -> Iterator[Annotation]:
    names, has_keypoints = _names(files)
    for image, file in text_files(files).items():
        lines = [
            (number, line.split())
            for number, line in enumerate(text_of(file)[0].splitlines(), 1)
            if line.strip()
        ]
        size = _size(image) if lines else ()
        for number, (kind, *texts) in lines:
            try:
                values = np.array(texts[:4] if has_keypoints or len(texts) == 5 else texts, float).reshape(
                    -1, 2
                )
                if len(values) < 2 or not (abs(values) < 1.5).all():
                    raise ValueError
                label = names[int(kind)] if names else str(int(kind))
            except (ValueError, KeyError):
                raise InputError(
                    f"{file}, row {number}: expected the number of a listed class, and a box in fractions "
                    "of the image"
                ) from None
            corners = values[0] + values[1] * [[-0.5], [0.5]] if len(values) == 2 else values
            yield Annotation(image, label, [*corners.min(axis=0) * size, *corners.max(axis=0) * size])


def _names(files: Sequence[Path]) -> tuple[dict[int, str], bool]:
    """The classes by their numbers, and whether the lines end in keypoints."""
    for file in (file for file in files if file.suffix in (".yaml", ".yml")):
        try:
            # This loader keeps a class such as `no` as text.
            about = yaml.load(text_of(file)[0], yaml.BaseLoader)
            if isinstance(about, dict) and (names := about.get("names")):
                numbered = names.items() if isinstance(names, dict) else enumerate(names)
                return {int(number): str(name) for number, name in numbered}, "kpt_shape" in about
        except (yaml.YAMLError, ValueError) as error:
            raise InputError(f"{file}: its 'names' cannot be read ({error})") from None
    listing = next((text_of(file)[0] for file in files if file.name in _LISTS_OF_NAMES), "")
    return dict(enumerate(map(str.strip, listing.strip().splitlines()))), False


def _size(image: Path) -> tuple[int, int]:
    """Its width and height when upright, from its header."""
    try:
        with PIL.Image.open(image) as picture:
            is_turned = picture.format != "PNG" and picture.getexif().get(ExifTags.Base.Orientation, 1) > 4
            return picture.size[::-1] if is_turned else picture.size
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise InputError(f"{image}: cannot be read as an image ({error})") from None
