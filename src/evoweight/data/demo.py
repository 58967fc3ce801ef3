"""The demo's data, made from photographs that scikit-image ships."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from evoweight.support.storage import write_text

_Row = tuple[str, str, np.ndarray]
"""Label, side and pixels."""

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
            yield name, "train" if column < columns // 2 else "test", tile


BUILTIN: dict[str, Callable[[], Iterator[_Row]]] = {"photo-tiles": _photo_tiles}


def builtin_sheet(name: str, folder: Path) -> Path:
    """The sample sheet of a built-in set. The first call writes it, after its images."""
    sheet = folder / name / "samples.csv"
    if not sheet.exists():
        sheet.parent.mkdir(parents=True, exist_ok=True)
        lines = ["path,label,split"]
        for number, (label, side, pixels) in enumerate(BUILTIN[name]()):
            PIL.Image.fromarray(pixels).save(sheet.with_name(f"{label}-{number}.png"))
            lines.append(f"{label}-{number}.png,{label},{side}")
        write_text(sheet, "\n".join(lines) + "\n")
    return sheet
