"""Label Studio's CSV: a row for each image, with its class or with its boxes as JSON."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evoweight.data.columns import Columns
from evoweight.data.sheet_files import names_an_image
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.support.errors import InputError, Notice

_ITS_OWN = {"annotation id", "annotator", "created at", "updated at", "lead time", "id", "agreement"}


def is_export(cells: list[str]) -> bool:
    return {"annotation id", "annotator"} <= set(cells)


def as_sheet(table: Spreadsheet, columns: Columns) -> tuple[Spreadsheet, Columns]:
    """Without its columns about the work of labelling, and with a row for each box."""
    kept = [at for at, header in enumerate(table.header) if folded(header) not in _ITS_OWN]
    images = [at for at in kept if all(map(names_an_image, table.cells(at)))]
    others = [at for at in kept if at not in images]
    answers = [at for at in others if folded(table.header[at]) in ("choice", "label")] or others
    found = {role: table.header[at[0]] for role, at in (("path", images), ("label", answers)) if len(at) == 1}
    columns = Columns(**found | columns.named)
    if (label := table.column(columns.label)) is None or table.column(columns.path) is None:
        raise InputError(
            f"{table.path}: set 'columns.path' and 'columns.label' to its columns of images and of answers"
        )
    answered = [(number, cells) for number, cells in table.rows if cells[label] not in ("", "[]")]
    rows, has_boxes = {}, any(cells[label].startswith("[{") for _, cells in answered)
    for number, cells in answered:
        try:
            for answer, *box in (
                _boxes(json.loads(cells[label])) if has_boxes else [(_choices(cells[label]),)]
            ):
                # Two people may have given the same answer.
                rows[(*(answer if at == label else cells[at] for at in kept), *box)] = number
        except (ValueError, LookupError, TypeError, StopIteration) as error:
            raise InputError(
                f"{table.path}, row {number}: its answer is neither a class nor a list of boxes or polygons "
                f"({error!r})"
            ) from None
    note = Notice(
        f"{len(table.rows) - len(answered)} row(s) have no answer, and are left out", file=table.path.name
    )
    return replace(
        table,
        header=[table.header[at] for at in kept] + ["xmin", "ymin", "xmax", "ymax"] * has_boxes,
        rows=[(number, list(cells)) for cells, number in rows.items()],
        separator=",",
        warnings=(*table.warnings, *[note] * (len(answered) < len(table.rows))),
    ), columns


def _choices(cell: str) -> str:
    return "|".join(json.loads(cell)["choices"]) if cell.startswith("{") else cell


def _boxes(regions: Any) -> Iterator[tuple[str, ...]]:
    """Places are percent of the image's sides. A box may be turned about its first corner."""
    for region in regions:
        label = "|".join(next(value for key, value in region.items() if key.endswith("labels")))
        pixels = np.array([region["original_width"], region["original_height"]]) / 100
        if "points" in region:
            corners = region["points"] * pixels
        else:
            width, height = (region["width"], region["height"]) * pixels
            turned = np.array([0, width, 1j * height, width + 1j * height]) * np.exp(
                1j * np.radians(region.get("rotation", 0))
            )
            corners = (region["x"], region["y"]) * pixels + np.column_stack([turned.real, turned.imag])
        yield label, *(f"{edge:.1f}" for edge in (*corners.min(axis=0), *corners.max(axis=0)))
