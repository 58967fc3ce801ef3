"""Finding copies: how its time grows, how many changed copies it finds, and what else it joins."""

import io
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from PIL import Image

from benchmarks.common import Folders, Row, at_most, samples_of, timed
from evoweight.data.copies import copy_numbers
from evoweight.data.media.images import inspect
from evoweight.data.media.kinds import Finding, ImageSettings

_MANY, _SIDE, _COPIES = 50_000, 64, 100


def _as_jpeg(picture: Image.Image) -> Image.Image:
    picture.save(file := io.BytesIO(), "JPEG", quality=80)
    return Image.open(file)


_CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "JPEG at 80": _as_jpeg,
    "three quarters the size": lambda picture: picture.resize([3 * side // 4 for side in picture.size]),
    "a tenth brighter": lambda picture: picture.point(lambda level: 1.1 * level),
    "flipped": lambda picture: picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
}


def _checked(picture: Image.Image) -> Finding:
    return inspect(picture, ImageSettings())


def _found(findings: list[Finding], originals: list[Image.Image], step: int) -> Iterator[str]:
    """`originals` are the images of every `step`th finding."""
    for name, change in _CHANGES.items():
        numbers = copy_numbers([*findings, *(_checked(change(own)) for own in originals)], "images")
        yield f"{name}: {np.mean(numbers[: len(findings) : step] == numbers[len(findings) :]):.0%}"


def _tiles(folders: Folders) -> Iterator[Image.Image]:
    for sample in (*samples_of(folders, "uc_merced"), *samples_of(folders, "scenes15")):
        picture = Image.open(sample.path).convert("RGB")
        for row, column in np.ndindex(picture.height // _SIDE, picture.width // _SIDE):
            yield picture.crop((column * _SIDE, row * _SIDE, (column + 1) * _SIDE, (row + 1) * _SIDE))


def copies(folders: Folders) -> Iterator[Row]:
    tiles = list(islice(_tiles(folders), _MANY))
    reading, findings = timed(lambda: list(map(_checked, tiles)))
    few, many = (timed(copy_numbers, findings[:count], "images")[0] for count in (_MANY // 10, _MANY))
    yield at_most("time for 50,000 tiles, against ten times that of 5,000", many, 10 * few, 2)
    yield at_most("the same, against checking each tile in memory", many, reading, 1)
    step = _MANY // 1000
    yield Row("copies found among those tiles", "", "", "; ".join(_found(findings, tiles[::step], step)))
    for name in ("kth_tips", "blood_cells", "crc_nuclei", "plankton"):
        sheet = folders.data / f"{name}.csv"
        files = (
            [own.path for own in samples_of(folders, name)]
            if sheet.exists()
            else sorted(sheet.with_suffix("").glob("*/*"))
        )
        pictures = [Image.open(file).convert("RGB") for file in files]
        findings, step = list(map(_checked, pictures)), len(pictures) // _COPIES
        joined = len(findings) - len(set(copy_numbers(findings, "images")))
        yield Row(f"copies found in {name}", "", "", "; ".join(_found(findings, pictures[::step], step)))
        yield Row(f"images of {name} that are joined to another", "", "", f"{joined} of {len(findings)}")
