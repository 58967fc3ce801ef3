"""A sample sheet: `path` and `label`, perhaps `group`, `split`, `mask`, `start` and `end`, and any others."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path

from evoweight.data.dataset import Dataset, Sample, side_named
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import IMAGE_SUFFIXES
from evoweight.data.tables.spreadsheet import Table, folded
from evoweight.support.errors import InputError, some
from evoweight.support.settings import Settings

ID_HEADERS = {"", "id", "sample id", "name", "index", "file", "filename", "document", "unnamed: 0"}
"""A first column with one of these headers names the samples."""

ROLES = ("label", "group", "split", "fold")
"""What a column may say of a sample, in any kind of table."""

_OTHER_FRAME_HEADERS = {
    "start frame": "start",
    "first frame": "start",
    "end frame": "end",
    "last frame": "end",
}
_HINTS = {
    "group": r"\b(group|patient|subject|donor|animal|mouse|case|slide|participant|batch|site)s?(id)?\b",
    "split": r"\b(split|partition|subset)s?\b",
    "fold": r"^(cv |k-?)?fold( id)?$",
}


class Columns(Settings):
    """The header of the column that holds each thing."""

    path: str = "path"
    label: str = "label"
    group: str = "group"
    split: str = "split"
    sample: str = "sample"
    mask: str = "mask"
    start: str = "start"
    end: str = "end"
    fold: str = ""

    @property
    def named(self) -> dict[str, str]:
        """Those that the user has set, by role."""
        return self.model_dump(exclude_defaults=True)

    def located(self, table: Table, *roles: str) -> dict[str, int]:
        """The places of those that the table has. One that the user has named must be there."""
        wanted = (role for role in roles if role != "fold" or self.fold)
        places = {role: table.column(getattr(self, role)) for role in wanted}
        for role, place in places.items():
            if place is None and role in self.named:
                raise table.lacks(self.named[role], f"columns.{role}")
        return {role: place for role, place in places.items() if place is not None}


def row_problems(row: dict[str, str]) -> Iterator[str]:
    yield from (f"'{role}' is empty" for role, cell in row.items() if not cell)
    if row.get("split") and side_named(row["split"]) is None:
        yield f"'split' must be train or test, not '{row['split']}'"


def further_columns(table: Table, places: dict[str, int], among: Collection[int]) -> dict[str, list[str]]:
    """The cells of the columns `among` that have a header and no role. The folds' column counts too."""
    kept = sorted({*among} - {*places.values()} | {at for role, at in places.items() if role == "fold"})
    return {table.header[at]: [cells[at] for _, cells in table.rows] for at in kept if table.header[at]}


def read_sheet(table: Table, columns: Columns, roles: tuple[str, ...] = ("path", "mask", *ROLES)) -> Dataset:
    places, sheet = columns.located(table, *roles), table.path
    frames = _FrameColumns(table, columns, places["path"])
    further = further_columns(table, places | frames.places, range(len(table.header)))
    masks = _masks(table, places.pop("mask", None), places["path"], columns.mask != "mask")
    listings = Counter(cells[places["path"]] for _, cells in table.rows)
    samples, problems, first_rows = [], [], dict[tuple[str, str], int]()
    for at, ((number, cells), mask) in enumerate(zip(table.rows, masks, strict=True)):
        row = {role: cells[place] for role, place in places.items()}
        name = row["path"].replace("\\", "/")
        found = [*row_problems(row), *filter(None, [table.overflows(cells)])]
        excerpt = frames.excerpt(sheet.parent / name, cells, found)
        span = f"[{excerpt.start}-{excerpt.end}]" if excerpt else ""
        if mask:
            # One image may hold several samples, each with a mask of its own.
            span = f"[{mask}]" if listings[row["path"]] > 1 else ""
            excerpt = Excerpt(sheet.parent / name, mask=sheet.parent / mask)
            found += [] if os.path.exists(sheet.parent / mask) else [f"no such mask: {mask}"]  # noqa: PTH110
        about = (row.get("label", ""), row.get("group", ""), side_named(row.get("split", "")))
        own = tuple((header, column[at]) for header, column in further.items())
        sample = Sample(name + span, sheet.parent / name, *about, 0, excerpt, row.get("fold", ""), own)
        if name and not os.path.exists(sample.path):  # noqa: PTH110  Unlike Path's, it takes any text.
            advice = ". Make the path relative to the sheet." if re.match(r"[A-Za-z]:/", name) else ""
            found.append(f"no such file: {name}{advice}")
        if not found and (first := first_rows.setdefault((os.path.normpath(name), span), number)) != number:
            found.append(f"{sample.name} is listed in row {first} too")
        problems += [f"{sheet}, row {number}: {problem}" for problem in found]
        if not found:
            samples.append(sample)
    if not table.rows:
        raise InputError(f"{sheet}: no rows under the header")
    warnings = [*unused_column_hints(table, places), *table.warnings]
    if frames.from_zero:
        warnings.append(f"{sheet.name}: a start is 0, so frames count from 0 and each end is left out")
    if any(masks) and not all(masks):
        bare = some([sample.name for sample in samples if not sample.source.mask], 20)
        warnings.append(f"{sheet.name}: some samples have no mask, which may betray a class: {bare}")
    if "group" not in places and len({sample.path for sample in samples}) < len(samples):
        warnings.append(
            f"{sheet.name}: several samples come from one {'image' if any(masks) else 'recording'}, "
            "and may land on both sides of a split. Give a column 'group'."
        )
    return Dataset(tuple(samples), tuple(warnings), tuple(problems))


def _masks(table: Table, place: int | None, path_place: int, is_named: bool) -> list[str]:
    """Unless the user has named it, a column that lists no image beside an image is about something else."""
    masks = ["" if place is None else cells[place].replace("\\", "/") for _, cells in table.rows]
    pairs = zip(masks, (cells[path_place] for _, cells in table.rows), strict=True)
    lists_images = any(all(name.lower().endswith(IMAGE_SUFFIXES) for name in pair) for pair in pairs)
    return masks if lists_images or is_named else [""] * len(masks)


class _FrameColumns:
    """`start` and `end`. Beside images they are no frames, and are left alone."""

    def __init__(self, table: Table, columns: Columns, path_place: int) -> None:
        self.places = {}
        if not all(cells[path_place].lower().endswith(IMAGE_SUFFIXES) for _, cells in table.rows):
            self.places = columns.located(table, "start", "end")
            for header, role in _OTHER_FRAME_HEADERS.items():
                if (place := table.column(header)) is not None:
                    self.places.setdefault(role, place)
        if len(self.places) == 1:
            raise InputError(f"{table.path}: frames need both the columns 'start' and 'end'")
        self.from_zero = bool(self.places) and any(
            _whole_number(cells[self.places["start"]]) == 0 for _, cells in table.rows
        )

    def excerpt(self, path: Path, cells: list[str], problems: list[str]) -> Excerpt | None:
        texts = [cells[self.places[role]] for role in ("start", "end") if self.places]
        if not any(texts):
            return None
        start, end = map(_whole_number, texts)
        if start is None or end is None or start + self.from_zero > end:
            problems.append(
                f"'start' and 'end' must be frame numbers in order, not '{texts[0]}' and '{texts[1]}'"
            )
            return None
        return Excerpt(path, start + self.from_zero, end)


def _whole_number(text: str) -> int | None:
    """1.000 might be a thousand, so it is none."""
    if not re.fullmatch(r"[0-9]+([.,]0{1,2}|(\.[0-9]+)?[eE]\+?[0-9]{1,2})?", text):
        return None
    return int(value) if (value := float(text.replace(",", "."))).is_integer() else None


def unused_column_hints(table: Table, places: dict[str, int]) -> Iterator[str]:
    """A group or split that goes unused changes the scores, so columns that look like one are pointed out."""
    others = [name for place, name in enumerate(table.header) if place not in places.values()]
    for role in (role for role in _HINTS if role not in places):
        for name in others:
            # A slip of the hand keeps a word's letters, or all but one.
            is_misspelt = role != "fold" and get_close_matches(folded(name), [role], cutoff=0.8)
            if is_misspelt or re.search(_HINTS[role], folded(name)):
                yield (
                    f"{table.path.name}: the column '{name}' is not used as the {role}. "
                    f"If it gives that, set 'columns.{role}' to it."
                )
