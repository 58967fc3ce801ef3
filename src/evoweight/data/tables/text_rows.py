"""Rows of numbers in a text file, as recording programs and spreadsheets write them."""

import re
from pathlib import Path

import numpy as np

from evoweight.data.tables.numbers import MISSING
from evoweight.data.tables.spreadsheet import Row, decoded, filled_rows, separated
from evoweight.support.errors import InputError

_GAPS = MISSING - {"-"}
_LINES_THAT_TELL = 20


def read_text(path: Path) -> str:
    try:
        return decoded(path, path.read_bytes())[0]
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


def read_rows(path: Path) -> list[Row]:
    """Those that hold something and are no comment. Beside tabs or semicolons, a comma is a decimal mark."""
    text = re.sub(r"(?m)^#(?!N/A).*$", "", read_text(path))
    last = text[-100_000:].strip().splitlines()[-_LINES_THAT_TELL:]
    separator = next((mark for mark in "\t;|," if sum(mark in line for line in last) > len(last) / 2), " ")
    if separator != ",":
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    if not (rows := filled_rows(separated(text, separator))):
        raise InputError(f"{path}: it is empty")
    return rows


def header_and_rows(path: Path) -> tuple[list[str], list[Row]]:
    """Above the numbers may stand a title, the header and a row of units."""
    rows = read_rows(path)
    # pandas heads unnamed columns with their numbers, after an empty cell for its index.
    numbered = ["", *map(str, range(len(rows[0][1]) - 1))]
    start = next((at for at, (_, c) in enumerate(rows) if any(map(is_number, c)) and c != numbered), None)
    if start is None:
        raise InputError(f"{path}: it holds no rows of numbers")
    above = (cells for _, cells in rows[:start] if any(cells[1:]) == any(rows[start][1][1:]))
    return next(above, []), rows[start:]


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def numbers(path: Path, row: Row) -> list[float]:
    """With NaN for a gap."""
    try:
        return [np.nan if cell.casefold() in _GAPS else float(cell) for cell in row[1]]
    except ValueError:
        bad = next(cell for cell in row[1] if cell.casefold() not in _GAPS and not is_number(cell))
        raise InputError(f"{path}, row {row[0]}: '{bad[:40]}' is not a number") from None


def matrix(path: Path, rows: list[Row], width: int) -> np.ndarray:
    for number, cells in rows:
        if len(cells) < width or any(cells[width:]):
            cause = " The file seems cut short." if number == rows[-1][0] and len(cells) < width else ""
            raise InputError(f"{path}, row {number}: it has {len(cells)} values, not {width}.{cause}")
    return np.array([numbers(path, (number, cells[:width])) for number, cells in rows]).reshape(-1, width)


def with_gaps_filled(values: np.ndarray) -> np.ndarray:
    """Each column's NaNs, interpolated in time. A column without any value becomes 0."""
    filled, steps = values.copy(), np.arange(len(values))
    for column in filled.reshape(len(values), -1).T:
        if (gaps := np.isnan(column)).any():
            column[:] = 0 if gaps.all() else np.interp(steps, steps[~gaps], column[~gaps])
    return filled
