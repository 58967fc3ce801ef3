"""The columns of a sheet that say which part of a file a row is about: frames, a box, a mask, an object."""

import json
import re
from collections import Counter
from dataclasses import replace
from math import ceil, floor

from evoweight.data.columns import Columns
from evoweight.data.media.excerpt import Box, Excerpt
from evoweight.data.sheet_files import Finder, names_an_image
from evoweight.data.tables.numbers import decimal_mark, values_of
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.support.errors import InputError, Notice, listed

OUTLINE = "evoweight outline"
"""The header under which a translated file of annotations gives its polygons, as JSON."""
_OTHER_FRAME_HEADERS = {
    "start frame": "start",
    "first frame": "start",
    "end frame": "end",
    "last frame": "end",
}
_OBJECT_HEADERS = ("object number", "objectnumber", "object id", "cell id", "cell", "mask id", "mask value")
_CORNERS = (
    "xmin ymin xmax ymax",
    "minx miny maxx maxy",
    "x1 y1 x2 y2",
    "x0 y0 x1 y1",
    "left top right bottom",
    "xtl ytl xbr ybr",
    "bbox1 bbox0 bbox3 bbox2",
    " ".join(f"areashapeboundingbox{end}{axis}" for end in ("minimum", "maximum") for axis in "xy"),
)
_CORNER_AND_SIZE = (
    "bboxx bboxy bboxwidth bboxheight",
    "bboxx bboxy bboxw bboxh",
    "bx by width height",
    "left top width height",
)
_MAYBE_CORNER_AND_SIZE = ("x y width height", "x y w h")
"""They may as well be a place on the stage and the image's size."""
_FARTHEST = 10**9


class RegionColumns:
    def __init__(self, table: Spreadsheet, columns: Columns, path_place: int, mask_place: int | None) -> None:
        self._table, files = table, table.cells(path_place)
        self._listings, self.notes, self.places = Counter(files), list[Notice](), dict[str, int]()
        if not all(map(names_an_image, files)):
            self._find_frames(columns)
        self._find_masks(columns, files, mask_place)
        self._find_boxes(columns)
        if (place := table.column(OUTLINE)) is not None:
            self.places["outline"] = place

    def excerpt(
        self, whole: Excerpt, file: str, cells: list[str], find: Finder, problems: list[str]
    ) -> tuple[Excerpt, str]:
        """With the end of the sample's name. `file` is the row's cell for its file."""
        row = {role: cells[place] for role, place in self.places.items()}
        excerpt, span = self._frames(whole, row, problems), ""
        if excerpt.end:
            span = f"[{excerpt.start}-{excerpt.end}]"
        if mask := row.get("mask") and find(row["mask"]):
            excerpt = replace(excerpt, mask=self._table.path.parent / mask)
            problems += [] if find.has(mask) else [f"no such mask: {mask}"]
        if "object" in row and (mask or row["object"]):
            if not (mask and (value := _whole_number(row["object"]))):
                problems.append(
                    "'object' must be a value of the row's mask, a whole number above 0, not "
                    f"'{row['object']}'"
                )
            else:
                excerpt = replace(excerpt, object=value)
        if row.get("outline"):
            polygons = json.loads(row["outline"])
            excerpt = replace(
                excerpt, outline=tuple(tuple(tuple(map(tuple, ring)) for ring in of) for of in polygons)
            )
        excerpt = replace(excerpt, box=self._box(row, problems))
        # One image may hold several samples, each with a mask of its own.
        has_own_mask = mask and self._listings[file] > 1 and self._masks[file] > 1
        return excerpt, f"[{mask}]" * bool(has_own_mask) + excerpt.part + span

    def _find_frames(self, columns: Columns) -> None:
        table = self._table
        self.places |= columns.located(table, "start", "end")
        for header, role in _OTHER_FRAME_HEADERS.items():
            if (place := table.column(header)) is not None:
                self.places.setdefault(role, place)
        if len(self.places) == 1:
            raise InputError(f"{table.path}: frames need both the columns 'start' and 'end'")
        self._from_zero = bool(self.places) and 0 in map(_whole_number, table.cells(self.places["start"]))
        if self._from_zero:
            self.notes.append(
                Notice("a start is 0, so frames count from 0 and each end is left out", file=table.path.name)
            )

    def _frames(self, whole: Excerpt, row: dict[str, str], problems: list[str]) -> Excerpt:
        if not any(texts := [row.get(role, "") for role in ("start", "end")]):
            return whole
        start, end = map(_whole_number, texts)
        if start is None or end is None or start + self._from_zero > end:
            problems.append(
                f"'start' and 'end' must be frame numbers in order, not '{texts[0]}' and '{texts[1]}'"
            )
            return whole
        return replace(whole, start=start + self._from_zero, end=end)

    def _find_masks(self, columns: Columns, files: list[str], otherwise: int | None) -> None:
        """Unless the user has named it, a column that lists no images is about something else."""
        table, places = self._table, columns.located(self._table, "mask", "object")
        if (place := places.get("mask", otherwise)) is None:
            return
        masks = table.cells(place)
        if "mask" not in columns.named and not any(
            names_an_image(mask) or mask.endswith(".npy") for mask in masks
        ):
            return
        self._masks = Counter(file for file, _ in set(zip(files, masks, strict=True)))
        self.places |= places | {"mask": place}
        if (
            len(set(masks) - {""}) < sum(map(bool, masks))
            and len(set(files)) < len(files)
            and "object" not in columns.named
        ):
            for at in (at for at in map(table.column, _OBJECT_HEADERS) if at is not None):
                if all(map(_whole_number, table.cells(at))) and max(self._masks.values()) == 1:
                    self.places.setdefault("object", at)

    def _find_boxes(self, columns: Columns) -> None:
        table, (places, kind) = self._table, box_columns(self._table, columns)
        if kind in _MAYBE_CORNER_AND_SIZE and max(self._listings.values()) == 1:
            unused = (
                f"the columns {listed(table.header[at] for at in places)} are not used as boxes. For that, "
                "give xmin, ymin, xmax and ymax."
            )
            self.notes.append(Notice(unused, file=table.path.name))
            return
        if not places:
            return
        if len(places) < len(Box._fields):
            raise InputError(f"{table.path}: a box needs all of the columns {listed(Box._fields)}")
        self.places |= dict(zip(Box._fields, places, strict=True))
        self._has_sizes = kind not in _CORNERS
        texts = {cell for at in places for cell in table.cells(at)} - {""}
        if not (mark := decimal_mark(texts, table.separator)):
            raise InputError(
                f"{table.path}: its boxes may have decimals, or marks for thousands. Write them as plain "
                "whole numbers."
            )
        self._values = {
            text: value for text, value in values_of(texts, mark).items() if abs(value) < _FARTHEST
        }
        if self._values and max(self._values.values()) < 1.5:
            raise InputError(
                f"{table.path}: its boxes seem to be fractions of the image. Give them in pixels."
            )

    def _box(self, row: dict[str, str], problems: list[str]) -> Box | None:
        if "xmin" not in row:
            return None
        texts = [row[edge] for edge in Box._fields]
        if all(text in self._values for text in texts):
            left, top, right, bottom = (self._values[text] for text in texts)
            right, bottom = (left + right, top + bottom) if self._has_sizes else (right, bottom)
            if left < right and top < bottom:
                # Boxes of one size keep it, wherever between two pixels they lie.
                x, y = floor(left + 0.5), floor(top + 0.5)
                return Box(x, y, x + ceil(right - left - 0.499), y + ceil(bottom - top - 0.499))
        problems.append(
            f"its box must be four numbers that enclose some pixels, not {', '.join(map(repr, texts))}"
        )
        return None


def box_columns(table: Spreadsheet, columns: Columns) -> tuple[list[int], str]:
    """Their places, and which of the usual sets of headers they are."""
    if columns.named.keys() & Box._fields:
        is_wanted = all(getattr(columns, edge) for edge in Box._fields)
        return list(columns.located(table, *Box._fields).values()) if is_wanted else [], _CORNERS[0]
    headers = [re.sub(r"[\W_]+|\bpx\b", "", folded(header)) for header in table.header]
    kinds = (*_CORNERS, *_CORNER_AND_SIZE, *_MAYBE_CORNER_AND_SIZE)
    kind = next((kind for kind in kinds if {*kind.split()} <= {*headers}), _CORNERS[0])
    return [headers.index(header) for header in kind.split() if header in headers], kind


def _whole_number(text: str) -> int | None:
    """1.000 might be a thousand, so it is none."""
    if not re.fullmatch(r"[0-9]+([.,]0{1,2}|(\.[0-9]+)?[eE]\+?[0-9]{1,2})?", text):
        return None
    return int(value) if (value := float(text.replace(",", "."))).is_integer() else None
