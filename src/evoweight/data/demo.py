"""Data sets that need no download: the demo's generated cells, and tiles of scikit-image's photographs."""

from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
import PIL.Image

from evoweight.data.generated_cells import cells
from evoweight.support.set_aside import SetAside
from evoweight.support.storage import replacing, write_text

_Row = tuple[dict[str, str], np.ndarray]
"""The cells of the sheet, and the pixels."""

_PHOTOGRAPHS = (
    *("astronaut", "brick", "camera", "chelsea", "coffee"),
    *("coins", "grass", "gravel", "immunohistochemistry", "rocket"),
)
_TILE = 64


def _photo_tiles() -> Iterator[_Row]:
    """Tiles labelled by photograph: the left half trains, and the right half tests."""
    from skimage import data

    for name in _PHOTOGRAPHS:
        photograph = getattr(data, name)()
        rows, columns = (extent // _TILE for extent in photograph.shape[:2])
        for row, column in np.ndindex(rows, columns):
            tile = photograph[row * _TILE : (row + 1) * _TILE, column * _TILE : (column + 1) * _TILE]
            yield {"label": name, "split": "train" if column < columns // 2 else "test"}, tile


def _cells() -> Iterator[_Row]:
    """In the treated donors, the nucleus takes more of the cell. Half of the donors train."""
    for label, donor, pixels in cells("ratio", seed=0):
        yield (
            {"label": label, "donor": f"donor-{donor + 1}", "split": "train" if donor % 4 < 2 else "test"},
            pixels,
        )


BUILTIN: dict[str, Callable[[], Iterator[_Row]]] = {"cells": _cells, "photo-tiles": _photo_tiles}


def builtin_sheet(name: str, folder: Path) -> Path:
    """The sample sheet of a built-in set. The first call writes it, after its images."""
    sheet = folder / name / "samples.csv"
    if not sheet.exists():
        lines, images = list[str](), {}
        for number, (about, pixels) in enumerate(BUILTIN[name]()):
            PIL.Image.fromarray(pixels).save(content := BytesIO(), "PNG")
            images[file := sheet.with_name(f"{about['label']}-{number}.png")] = content.getvalue()
            lines += [",".join(["path", *about])] * (not lines) + [",".join([file.name, *about.values()])]
        SetAside(folder).move(file for file in images if file.exists() and file.read_bytes() != images[file])
        for file, image in images.items():
            with replacing(file) as scratch:
                scratch.write_bytes(image)
        write_text(sheet, "\n".join(lines) + "\n")
    return sheet
