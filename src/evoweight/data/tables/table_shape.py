"""The shape of a table that may not state it: its separator, its header, and its label and id columns."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from evoweight.data.columns import ID_HEADERS
from evoweight.data.source_words import names_a_measure
from evoweight.data.tables.numbers import MISSING, looks_numeric
from evoweight.data.tables.spreadsheet import Row, Spreadsheet, folded, readings
from evoweight.support.errors import InputError, Notice

LABEL_HEADERS = ("label", "class", "target", "classification")
_LEAST_ID = 10_000


def read_grid(path: Path) -> tuple[list[Row], Spreadsheet]:
    """The rows from the first of full width on, and an empty table that says how they were separated."""
    grids = []
    for table, lines in readings(path):
        rows, separator = list(lines), table.separator
        widths = Counter(len(cells) for _, cells in rows)
        width = max(widths, key=lambda size: (widths[size], size), default=0)
        if width > 1:
            # Decimal commas and spaces in cells can also cut rows evenly, so the other separators go first.
            rank = (widths[width] >= 0.8 * (len(rows) - 2), separator not in (",", " "), separator != " ")
            grids.append((rank, rows, width, table))
    if not grids:
        raise InputError(f"{path}: found no rows of several columns")
    _, rows, width, table = max(grids, key=lambda reading: reading[0])
    filled = [sum(map(bool, cells)) for _, cells in rows]
    is_title = (
        len(cells) < width or count == 1 < max(filled) / 2
        for (_, cells), count in zip(rows, filled, strict=True)
    )
    # A title has no number for a cell, so a short first row of data is kept, to be refused.
    start = next(at for at, title in enumerate(is_title) if not title or any(map(looks_numeric, rows[at][1])))
    if start == 1 and has_header(aligned := [(rows[0][0], ["", *rows[0][1]]), *rows[1:]], set()):
        # R's header lacks a cell, where a title would be followed by the header.
        is_short = len(table.under(rows[0][1], rows[1:]).header) == width and any(
            map(looks_numeric, rows[1][1])
        )
        rows, start = (aligned, 0) if is_short and width > 2 else (rows, start)
    return rows[start:], table


def without_second_header(table: Spreadsheet) -> Spreadsheet:
    """A row of text between the header and columns of numbers gives units, or is the header proper."""
    if len(table.rows) < 4:
        return table
    (number, second), *body = table.rows
    numeric = [
        at for at in range(len(table.header)) if all(looks_numeric(entry[at]) for _, entry in body[:3])
    ]
    texts = [second[at] for at in numeric if second[at].casefold() not in MISSING]
    if any(map(looks_numeric, texts)) or len(texts) < max(1, len(numeric) / 2 if all(second) else 0):
        return table
    header, what = table.header, "a row of units, and left out"
    if set(LABEL_HEADERS) & set(map(folded, second)) or len(set(header)) < len(set(second)) == len(header):
        header = [
            entry if second.count(entry) == 1 else f"{top} {entry}"
            for top, entry in zip(header, second, strict=False)
        ]
        what = "a second header, and its names are used"
    return replace(
        table,
        header=header,
        rows=body,
        warnings=(*table.warnings, Notice(f"row {number} is taken for {what}", file=table.path.name)),
    )


def has_header(rows: list[Row], known: set[str]) -> bool:
    """If the first row holds a known name, or text over numbers, or only texts that never come again."""
    first, below = rows[0][1], [cells for _, cells in rows[1:]]
    verdicts = []
    for at, cell in enumerate(first):
        column = [cells[at] for cells in below if at < len(cells) and cells[at].casefold() not in MISSING]
        if folded(cell) in known | set(LABEL_HEADERS) and cell not in column:
            return True
        if column and cell.casefold() not in MISSING:
            numeric = sum(map(looks_numeric, column)) > len(column) / 2
            verdicts.append(not looks_numeric(cell) if numeric else cell not in column)
    return sum(verdicts) > len(verdicts) / 2


def place_of(table: Spreadsheet, name: str, key: str) -> int:
    """A column by its header, by its number from 1, or as `first` or `last`."""
    width = len(table.header)
    places = {"first": 0, "last": width - 1} | {str(at + 1): at for at in range(width)}
    place = table.column(name) if table.column(name) is not None else places.get(name.casefold())
    if place is None:
        raise table.lacks(name, key)
    return place


def label_place(table: Spreadsheet, taken: set[int]) -> int:
    """Find the label's column by its header.

    Otherwise take the first or last, if only that can hold classes.
    """
    named = [place for name in LABEL_HEADERS if (place := table.column(name)) is not None]
    if len(named) == 1 or table.column("label") is not None:
        return named[0]
    free = [at for at in range(len(table.header)) if at not in taken]
    ends = {at: [cells[at] for _, cells in table.rows] for at in (free[0], free[-1])}
    possible = [at for at, cells in ends.items() if _could_be_classes(cells)]
    texts = [at for at in possible if not all(map(looks_numeric, ends[at]))]
    # Classes come last by custom, so text there outweighs numbers in the first column, but not the reverse.
    # Nor do whole numbers in the first column stand out among others like them, unless the last is so too.
    first, *inner, last = [len(set(table.cells(at))) for at in (free[0], *free[1:-1], free[-1])]
    is_ordinary = (
        sum(count <= first for count in inner) >= 2 and sum(count <= last for count in inner) < len(inner) / 2
    )
    if len(possible) == 1 or texts == [free[-1]] or (possible and not texts and is_ordinary):
        return possible[-1]
    options = " and ".join(f"'{table.header[at]}'" for at in possible)
    reason = (
        f"both the columns {options} could be" if possible else "neither the first nor the last column can be"
    )
    raise InputError(
        f"{table.path}: no column is headed 'label', and {reason} the label. "
        "Set 'columns.label' to its header, its number from 1, first or last."
    )


def _could_be_classes(cells: list[str]) -> bool:
    sizes = Counter(cells)
    if any(cell.casefold() in MISSING for cell in sizes):
        return False
    if not all(map(looks_numeric, sizes)):
        return 2 <= len(sizes) <= len(cells) / 2
    whole = all(set(cell.replace(",", ".").partition(".")[2]) <= {"0"} for cell in sizes)
    return whole and len(sizes) >= 2 and min(sizes.values()) >= 3


def starts_with_ids(table: Spreadsheet, headed: bool) -> bool:
    cells = [row[0] for _, row in table.rows]
    if headed and folded(table.header[0]) in ID_HEADERS:
        return True
    if len(set(cells)) < 0.9 * len(cells) or (headed and names_a_measure(table.header[0])):
        return False
    if not all(cell.isdecimal() for cell in cells):
        return not any(map(looks_numeric, cells))
    counts_rows = list(map(int, cells)) == list(range(int(cells[0]), int(cells[0]) + len(cells)))
    return counts_rows or (not headed and min(map(int, cells)) >= _LEAST_ID)
