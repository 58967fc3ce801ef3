"""A sample sheet: each row has a sample's files and its label, and perhaps its region and its group."""

import os
import re
from dataclasses import replace
from pathlib import Path

from evoweight.data.columns import (
    ROLES,
    Columns,
    further_columns,
    roles_text,
    row_problems,
    unused_column_hints,
)
from evoweight.data.dataset import Dataset, Sample, side_named
from evoweight.data.media.excerpt import Excerpt
from evoweight.data.sheet_files import ChannelColumns, Finder, column_of_files, is_measured, marks_a_class
from evoweight.data.sheet_regions import RegionColumns, box_columns
from evoweight.data.tables.spreadsheet import Spreadsheet, folded
from evoweight.support.errors import InputError, Notice, listed, some


def as_sheet(table: Spreadsheet, columns: Columns, may_guess: bool = True) -> Columns | None:
    """The columns, with that of the files, if the table lists files and is no table of measurements."""
    if "path" in columns.named or table.column("path") is not None:
        return columns
    if not (may_guess and table.rows):
        return None
    free = {*range(len(table.header))} - {*columns.located(table, *ROLES).values()}
    if ChannelColumns(table).places:
        return None if is_measured(table, free) else columns
    boxes = box_columns(table, columns)[0]
    free -= {
        *boxes,
        *(at for at in free if folded(table.header[at]) in ("mask", "object", "width", "height")),
    }
    header = column_of_files(table, free, must_exist=len(boxes) < 4)
    return columns.model_copy(update={"path": header}) if header else None


def with_label_column(table: Spreadsheet, columns: Columns) -> Spreadsheet | None:
    """The label may be headed `class`, or there may be a column of ones and zeros for each class."""
    if table.column(columns.label) is not None:
        return table
    if (at := table.column("class")) is not None:
        return replace(table, header=[*table.header[:at], "label", *table.header[at + 1 :]])
    marks = [
        at
        for at, header in enumerate(table.header)
        if header and None not in map(marks_a_class, table.cells(at))
    ]
    if sum(any(map(marks_a_class, table.cells(at))) for at in marks) < 2:
        return None
    others, rows = [at for at in range(len(table.header)) if at not in marks], []
    for number, cells in table.rows:
        if len(classes := [table.header[at] for at in marks if marks_a_class(cells[at])]) != 1:
            marked = f"{listed(classes)} at once" if classes else "none"
            raise InputError(
                f"{table.path}, row {number}: it has one column a class, but this row marks {marked}. A "
                "model learns one label a sample. To learn one of the columns, set 'columns.label' to it."
            )
        rows.append((number, [*(cells[at] for at in others), *classes, *cells[len(table.header) :]]))
    note = Notice(
        f"it has one column a class, which gives the label: {some([table.header[at] for at in marks], 12)}",
        file=table.path.name,
    )
    return replace(
        table,
        header=[*(table.header[at] for at in others), "label"],
        rows=rows,
        warnings=(*table.warnings, note),
    )


def read_sheet(table: Spreadsheet, columns: Columns, roles: tuple[str, ...] = ROLES) -> Dataset:
    if not table.rows:
        raise InputError(f"{table.path}: no rows under the header")
    places, sheet, find = columns.located(table, "path", *roles), table.path, Finder(table.path.parent)
    channels = ChannelColumns(table)
    of_channels = [] if "path" in places else channels.places
    file_place = of_channels[0] if of_channels else places["path"]
    regions = RegionColumns(table, columns, file_place, channels.mask)
    further = further_columns(table, places | regions.places, {*range(len(table.header))} - {*of_channels})
    samples, problems, first_rows = [], [], dict[tuple[str, str], int]()
    for at, (number, cells) in enumerate(table.rows):
        row = {role: cells[place] for role, place in places.items()}
        names = channels.names(cells, find) if of_channels else {"": find(row["path"])}
        faults = [*row_problems(row), *filter(None, [table.overflows(cells)]), *_missing(names, find)]
        name, stains = (
            next(iter(names.values())),
            tuple((c, sheet.parent / file) for c, file in names.items()),
        )
        whole = Excerpt(sheet.parent / name, stains=stains if len(stains) > 1 else ())
        excerpt, part = regions.excerpt(whole, cells[file_place], cells, find, faults)
        about = (row.get("label", ""), row.get("group", ""), side_named(row.get("split", "")))
        sample = Sample(
            name + part,
            whole.path,
            *about,
            excerpt=excerpt if isinstance(excerpt.given, Excerpt) else None,
            fold=row.get("fold", ""),
            further=tuple((header, column[at]) for header, column in further.items()),
            origin=os.path.normpath(name),
        )
        if not faults and (first := first_rows.setdefault((sample.origin, part), number)) != number:
            faults.append(f"{sample.name} is listed in row {first} too")
        problems += [f"{sheet}, row {number}: {problem}" for problem in faults]
        if not faults:
            samples.append(sample)
    if not table.separator and any(problem.endswith("' is empty") for problem in problems):
        problems.append(f"{sheet}: if cells are merged, unmerge them and fill every row")
    warnings = (
        *unused_column_hints(table, places),
        *table.warnings,
        *regions.notes,
        *_notes(samples, find, sheet),
    )
    taken = roles_text(table, places | regions.places, {"channels": of_channels})
    return Dataset(tuple(samples), warnings, tuple(problems), f"a sample sheet. {taken}", table.separator)


def _missing(names: dict[str, str], find: Finder) -> list[str]:
    advice = ". Make the path relative to the sheet."
    return [
        f"no such file: {name}{advice * bool(re.match(r'[A-Za-z]:/', name))}"
        if name
        else f"it has no file for {channel}"
        for channel, name in names.items()
        if not find.has(name) or (channel and not name)
    ]


def _notes(samples: list[Sample], find: Finder, sheet: Path) -> list[Notice]:
    notes, bare = [], [sample.name for sample in samples if not sample.source.mask]
    if 0 < len(bare) < len(samples):
        notes.append(
            Notice("some samples have no mask, which may betray a class", some(bare, 20), sheet.name)
        )
    if found := list(dict.fromkeys(find.elsewhere)):
        notes.append(
            Notice(f"{len(found)} file(s) were found by their name alone", some(found, 3), sheet.name)
        )
    return notes
