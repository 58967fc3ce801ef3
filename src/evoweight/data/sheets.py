"""A sample sheet: `path` and `label`, perhaps `group`, `split`, `mask`, `start` and `end`, and any others."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from pathlib import Path

from evoweight.data.dataset import Dataset, Sample, side_named
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.media.kinds import IMAGE_SUFFIXES, suffixes_of
from evoweight.data.source_words import level_of_header
from evoweight.data.tables.numbers import looks_numeric
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.support.errors import InputError, Notice, some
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
    "group": r"\b(group|batch|site)s?\b",
    "split": r"\b(split|partition|subset)s?\b",
    "fold": r"^(cv |k-?)?fold( id)?$",
}


class Columns(Settings):
    """The header of the column that holds each thing."""

    path: str = "path"
    """The file of each sample."""
    label: str = "label"
    """Its class or number. In a table, also a column's number, `first` or `last`."""
    group: str = "group"
    """Its source, such as a patient."""
    split: str = "split"
    """Whether it is for training or for testing."""
    sample: str = "sample"
    """Its name, in a table. `''` says that there is no such column."""
    mask: str = "mask"
    """The file of its mask."""
    start: str = "start"
    """The first frame of its part of a recording."""
    end: str = "end"
    """The last frame of that part."""
    fold: str = ""
    """Each value of this column is left out in turn, as for sites."""

    @property
    def named(self) -> dict[str, str]:
        """The headers that the user has set, by role."""
        return self.model_dump(exclude_defaults=True)

    def located(self, table: Spreadsheet, *roles: str) -> dict[str, int]:
        """The places of those that the table has. One that the user has named must be there."""
        wanted = (role for role in roles if role != "fold" or self.fold)
        places = {role: table.column(getattr(self, role)) for role in wanted}
        for role, place in places.items():
            if place is None and role in self.named:
                raise table.lacks(self.named[role], f"columns.{role}")
        # A template's column of groups that nobody has filled in gives none.
        if (at := places.get("group")) is not None and "group" not in self.named and not any(table.cells(at)):
            del places["group"]
        return {role: place for role, place in places.items() if place is not None}


def row_problems(row: dict[str, str]) -> Iterator[str]:
    yield from (f"'{role}' is empty" for role, cell in row.items() if not cell)
    if row.get("split") and side_named(row["split"]) is None:
        yield f"'split' must be train, val or test, not '{row['split']}'. For folds, set 'columns.fold'."


def further_columns(
    table: Spreadsheet, places: dict[str, int], among: Collection[int]
) -> dict[str, list[str]]:
    """The cells of the columns `among` that have a header and no role. The folds' column counts too."""
    kept = sorted({*among} - {*places.values()} | {at for role, at in places.items() if role == "fold"})
    return {table.header[at]: [cells[at] for _, cells in table.rows] for at in kept if table.header[at]}


def read_sheet(
    table: Spreadsheet, columns: Columns, roles: tuple[str, ...] = ("path", "mask", *ROLES)
) -> Dataset:
    places, sheet = columns.located(table, *roles), table.path
    frames = _FrameColumns(table, columns, places["path"])
    further = further_columns(table, places | frames.places, range(len(table.header)))
    masks = _masks(table, places.pop("mask", None), places["path"], columns.mask != "mask")
    listings = Counter(cells[places["path"]] for _, cells in table.rows)
    samples, problems, first_rows, find = [], [], dict[tuple[str, str], int](), _Finder(sheet.parent)
    for at, ((number, cells), mask) in enumerate(zip(table.rows, masks, strict=True)):
        row = {role: cells[place] for role, place in places.items()}
        name = find(row["path"].replace("\\", "/"))
        faults = [*row_problems(row), *filter(None, [table.overflows(cells)])]
        excerpt = frames.excerpt(sheet.parent / name, cells, faults)
        span = f"[{excerpt.start}-{excerpt.end}]" if excerpt else ""
        if mask:
            # One image may hold several samples, each with a mask of its own.
            span = f"[{mask}]" if listings[row["path"]] > 1 else ""
            excerpt = Excerpt(sheet.parent / name, mask=sheet.parent / mask)
            faults += [] if os.path.exists(sheet.parent / mask) else [f"no such mask: {mask}"]  # noqa: PTH110
        about = (row.get("label", ""), row.get("group", ""), side_named(row.get("split", "")))
        further_cells = tuple((header, column[at]) for header, column in further.items())
        origin = os.path.normpath(name)
        sample = Sample(
            name + span, sheet.parent / name, *about, 0, excerpt, row.get("fold", ""), further_cells, origin
        )
        if name and not os.path.exists(sample.path):  # noqa: PTH110  Unlike Path's, it takes any text.
            advice = ". Make the path relative to the sheet." if re.match(r"[A-Za-z]:/", name) else ""
            faults.append(f"no such file: {name}{advice}")
        if not faults and (first := first_rows.setdefault((os.path.normpath(name), span), number)) != number:
            faults.append(f"{sample.name} is listed in row {first} too")
        problems += [f"{sheet}, row {number}: {problem}" for problem in faults]
        if not faults:
            samples.append(sample)
    if not table.rows:
        raise InputError(f"{sheet}: no rows under the header")
    warnings = [*unused_column_hints(table, places), *table.warnings]
    if frames.from_zero:
        warnings.append(
            Notice("a start is 0, so frames count from 0 and each end is left out", file=sheet.name)
        )
    if any(masks) and not all(masks):
        bare = some([sample.name for sample in samples if not sample.source.mask], 20)
        warnings.append(Notice("some samples have no mask, which may betray a class", bare, sheet.name))
    if find.elsewhere:
        by_name = f"{len(find.elsewhere)} file(s) were found by their name alone"
        warnings.append(Notice(by_name, some(find.elsewhere, 3), sheet.name))
    if not table.separator and any(not cells[place] for place in places.values() for _, cells in table.rows):
        problems.append(f"{sheet}: if cells are merged, unmerge them and fill every row")
    taken = roles_text(table, places | frames.places, {})
    return Dataset(
        tuple(samples), tuple(warnings), tuple(problems), f"a sample sheet. {taken}", table.separator
    )


class _Finder:
    """Finds a file whose accents are stored in another form, or whose folder or suffix is not given."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.elsewhere = folder, list[str]()

    def __call__(self, name: str) -> str:
        # Unlike Path's, this `exists` takes any text.
        forms = (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
        if existing := next((form for form in forms if os.path.exists(self._folder / form)), ""):  # noqa: PTH110
            return existing
        fits = self._by_name.get(unicodedata.normalize("NFC", name), []) if name and "/" not in name else []
        self.elsewhere += fits if len(fits) == 1 else []
        return fits[0] if len(fits) == 1 else name

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files, suffixes = defaultdict(list), suffixes_of()
        for file in chain(self._folder.glob("*"), self._folder.glob("[!.]*/*")):
            for key in (file.name, file.stem) if file.suffix.lower() in suffixes else ():
                files[unicodedata.normalize("NFC", key)].append(file.relative_to(self._folder).as_posix())
        return files


def column_of_files(table: Spreadsheet, columns: Columns, is_table_wanted: bool) -> str | None:
    """The header of a column that names files: by their suffixes, or by being all that the sheet has."""
    free = {*range(len(table.header))} - {*columns.located(table, *ROLES).values()}
    find, suffixes = _Finder(table.path.parent), tuple(suffixes_of())
    for at in sorted(free) if table.rows and not is_table_wanted else ():
        name = table.rows[0][1][at].replace("\\", "/")
        has_data = sum(looks_numeric(table.rows[0][1][other]) for other in free - {at}) > 3
        is_named = (name.lower().endswith(suffixes) and not has_data) or (name and len(free) == 1)
        if is_named and table.header[at] and os.path.isfile(table.path.parent / find(name)):  # noqa: PTH113
            return table.header[at]
    return None


def roles_text(table: Spreadsheet, places: dict[str, int], kinds: Mapping[str, Collection[int]]) -> str:
    """What each column is taken for."""
    taken = {at for of_role in (places.values(), *kinds.values()) for at in of_role}
    others = [at for at, name in enumerate(table.header) if name and at not in taken]
    named = {role: [at] for role, at in places.items()} | dict(kinds) | {"further": others}
    parts = (
        f"{role}: {some([repr(table.header[at]) for at in sorted(of_role)], 8)}"
        for role, of_role in named.items()
        if of_role
    )
    return f"Its columns are {'; '.join(parts)}"


def empty_column_notes(table: Spreadsheet, places: Collection[int]) -> list[Notice]:
    advice = (
        ""
        if table.separator
        else ". If it holds formulas, open the workbook and save it, to store their values"
    )
    return [
        Notice(f"the column '{table.header[at]}' is empty{advice}", file=table.path.name)
        for at in sorted(places)
        if table.header[at]
    ]


def _masks(table: Spreadsheet, place: int | None, path_place: int, is_named: bool) -> list[str]:
    """Unless the user has named it, a column that lists no image beside an image is about something else."""
    masks = ["" if place is None else cells[place].replace("\\", "/") for _, cells in table.rows]
    pairs = zip(masks, (cells[path_place] for _, cells in table.rows), strict=True)
    lists_images = any(all(name.lower().endswith(IMAGE_SUFFIXES) for name in pair) for pair in pairs)
    return masks if lists_images or is_named else [""] * len(masks)


class _FrameColumns:
    """`start` and `end`. Beside images they are no frames, and are left alone."""

    def __init__(self, table: Spreadsheet, columns: Columns, path_place: int) -> None:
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


def unused_column_hints(table: Spreadsheet, places: dict[str, int]) -> Iterator[Notice]:
    """A site or a split that goes unused changes what the scores mean, so such columns are pointed out."""
    unused = (at for at in range(len(table.header)) if at not in places.values() and any(table.cells(at)))
    others = [table.header[at] for at in unused if level_of_header(table.header[at]) is None]
    for role in (role for role in _HINTS if role not in places):
        for name in others:
            # A slip of the hand keeps a word's letters, or all but one.
            is_misspelt = role != "fold" and get_close_matches(folded(name), [role], cutoff=0.8)
            if is_misspelt or re.search(_HINTS[role], folded(name)):
                advice = f"If it gives that, set 'columns.{role}' to it."
                yield Notice(f"the column '{name}' is not used as the {role}. {advice}", file=table.path.name)
