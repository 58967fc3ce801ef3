"""What the translations share."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evoweight.data.dataset import side_named
from evoweight.data.media.excerpt import Outline
from evoweight.data.sheet_regions import OUTLINE
from evoweight.data.tables.spreadsheet import Spreadsheet
from evoweight.data.tables.text import text_of
from evoweight.support.errors import InputError, Notice, some


class Annotation(NamedTuple):
    image: Path
    label: str
    box: Sequence[float]
    """Left, top, right and bottom, in pixels."""
    outline: Outline = ()


def sheet_of(
    source: Path, annotations: Iterable[Annotation], needs_labels: bool, notes: Iterable[Notice] = ()
) -> Spreadsheet:
    """`source` is the file or folder that the user gave. The images' folders give the split."""
    root, rows, unlabelled = source if source.is_dir() else source.parent, {}, []
    for image, label, box, outline in annotations:
        name = Path(os.path.relpath(image, root))
        side = next(filter(None, (side_named(folder, among_words=True) for folder in name.parent.parts)), "")
        cells = [
            name.as_posix(),
            label,
            side,
            *(f"{edge:.1f}" for edge in box),
            json.dumps(outline) * bool(outline),
        ]
        if label or not needs_labels:
            rows[tuple(cells)] = cells  # Tools write a box twice now and then.
        else:
            unlabelled.append(name.name)
    if not rows:
        raise InputError(f"{source}: it holds no annotations" + " with a class" * bool(unlabelled))
    header = ["path", "label", "split", "xmin", "ymin", "xmax", "ymax", OUTLINE]
    sides = {cells[2] for cells in rows}
    kept = [at for at in range(len(header)) if header[at] != "split" or (len(sides) > 1 and "" not in sides)]
    kept = kept if any(cells[-1] for cells in rows) else kept[:-1]
    note = Notice(
        f"{len(unlabelled)} annotation(s) have no class, and are left out", some(sorted(set(unlabelled)))
    )
    return Spreadsheet(
        source / "annotations" if source.is_dir() else source,
        [header[at] for at in kept],
        [(number, [cells[at] for at in kept]) for number, cells in enumerate(rows, 1)],
        ",",
        (*notes, *[note] * bool(unlabelled)),
    )


def json_in(path: Path) -> Any:
    try:
        return json.loads(text_of(path)[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: it is not valid JSON; is it cut short? ({error})") from None
