"""Rows of numbers in a text file, as recording programs and spreadsheets write them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from evoweight.data.tables.numbers import SPREADSHEET_ERRORS, decimal_mark, looks_numeric, values_of
from evoweight.data.tables.spreadsheet import Row, Spreadsheet, readings
from evoweight.support.errors import InputError

_LINES_THAT_TELL = 20


def read_rows(path: Path) -> Spreadsheet:
    """It has no header. Its rows are all but the comments, and their numbers have a decimal point."""
    candidates = {}
    for table, every in readings(path):
        rows = [(n, c) for n, c in every if not c[0].startswith("#") or c[0].casefold() in SPREADSHEET_ERRORS]
        last = [cells for _, cells in rows[-_LINES_THAT_TELL:]]
        is_parted = sum(len(cells) > 1 for cells in last) > len(last) / 2
        # Beside another separator, a comma is a decimal mark.
        if is_parted and table.separator == "," and re.search(r"[;\t|]", "".join(last[-1])):
            is_parted = False
        candidates[is_parted] = replace(table, rows=rows)
        if is_parted or not table.separator:
            break
    if not (table := candidates.get(True) or candidates.get(False) or table).rows:
        raise InputError(f"{path}: it is empty")
    if table.separator == "," and _is_one_column(table.rows):
        table = replace(table, rows=[(n, [",".join(cells)]) for n, cells in table.rows], separator=";")
    return _with_points(table)


def _is_one_column(rows: Sequence[Row]) -> bool:
    """0,51 is one number if some cell or the header could not be one of two columns of whole numbers."""
    header, body = (rows[0][1], rows[1:]) if not looks_numeric(rows[0][1][0]) else ([], rows)
    if len(header) > 1 or not all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(cells)) for _, cells in body):
        return False
    wholes, parts = {cells[0] for _, cells in body}, [cells[1] for _, cells in body if cells[1:]]
    is_odd = (
        header
        or "-0" in wholes
        or any(re.match(r"0\d", part) for part in parts)
        or len(parts) < len(body) - 1
    )
    is_even = (
        len(body) > 10
        and all(len(digits.lstrip("-")) == 1 for digits in wholes)
        and len({*map(len, parts)} - {1}) == 1
    )
    return bool(is_odd or (is_even and min(map(len, parts)) > 1))


def _with_points(table: Spreadsheet) -> Spreadsheet:
    """Where the marks do not tell, 1,002 is a thousand if its column also has whole numbers like 991."""
    cells = {cell for _, entry in table.rows for cell in entry}
    if not (mark := decimal_mark(cells, table.separator)):
        mark, other = (",", ".") if any("," in cell for cell in cells if looks_numeric(cell)) else (".", ",")
        for at in range(max(len(entry) for _, entry in table.rows)):
            column = [entry[at] for _, entry in table.rows if at < len(entry) and looks_numeric(entry[at])]
            if any(mark in cell for cell in column) and any(
                re.fullmatch(r"-?\d{3}", cell) for cell in column
            ):
                mark = other
                break
    odd = [cell for cell in cells if mark == "," or not _is_float(cell)]
    plain = {
        text: "nan" if value != value else repr(value) for text, value in values_of(odd, mark).items() if text
    }
    plain = {text: entry for text, entry in plain.items() if not text.isdecimal() and text != "-"}
    return (
        replace(table, rows=[(n, [plain.get(c, c) for c in entry]) for n, entry in table.rows])
        if plain
        else table
    )


def header_and_rows(path: Path) -> tuple[list[str], list[Row]]:
    """Above the numbers may stand a title, the header and a row of units."""
    rows = (table := read_rows(path)).rows
    # pandas heads unnamed columns with their numbers, after an empty cell for its index.
    numbered = ["", *map(str, range(len(rows[0][1]) - 1))]

    def is_data(cells: list[str]) -> bool:
        is_title = table.separator == " " and len(cells) != len(rows[-1][1]) and not _is_float(cells[0])
        return any(map(_is_float, cells)) and cells != numbered and not is_title

    if (start := next((at for at, (_, cells) in enumerate(rows) if is_data(cells)), None)) is None:
        raise InputError(f"{path}: it holds no rows of numbers")
    above = [cells for _, cells in rows[:start] if any(cells[1:]) == any(rows[start][1][1:])]
    header = next((cells for cells in above if len(cells) == len(rows[start][1])), next(iter(above), []))
    return table.under(header, rows[start:]).header if header else [], rows[start:]


def _is_float(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def is_number(cell: str) -> bool:
    return not cell or cell == "?" or _is_float(cell)


def numbers(path: Path, row: Row) -> list[float]:
    """The row's numbers, with NaN for a gap."""
    try:
        return [np.nan if cell in ("", "?") else float(cell) for cell in row[1]]
    except ValueError:
        bad = next(cell for cell in row[1] if not is_number(cell))
        raise InputError(f"{path}, row {row[0]}: '{bad[:40]}' is not a number") from None


def matrix(path: Path, rows: list[Row], width: int) -> np.ndarray:
    for number, cells in rows:
        if len(cells) < width or any(cells[width:]):
            cause = " The file seems cut short." if number == rows[-1][0] and len(cells) < width else ""
            raise InputError(f"{path}, row {number}: it has {len(cells)} values, not {width}.{cause}")
    return np.array([numbers(path, (number, cells[:width])) for number, cells in rows]).reshape(-1, width)


def with_gaps_filled(values: np.ndarray) -> np.ndarray:
    """Interpolate each column's NaNs in time. A column without any value becomes 0."""
    filled, steps = values.copy(), np.arange(len(values))
    for column in filled.reshape(len(values), -1).T:
        if (gaps := np.isnan(column)).any():
            column[:] = 0 if gaps.all() else np.interp(steps, steps[~gaps], column[~gaps])
    return filled
