"""Numbers as spreadsheets write them."""

import re

import numpy as np

from evoweight.data.tables.spreadsheet import Table
from evoweight.support.errors import InputError

MISSING = {"", "na", "n/a", "nan", "null", "?", "-", "#n/a"}

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_SPACE_BEFORE_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_LIKE_A_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,\s']*([eE][+-]?\d+)?")


def looks_numeric(text: str) -> bool:
    """Under either decimal mark."""
    return bool(_LIKE_A_NUMBER.fullmatch(text))


def number_values(texts: set[str], table: Table, decimal: str | None) -> dict[str, float]:
    """The value of each text that is a number or marks a missing one."""
    decimal = decimal or _decimal_mark(texts, table)
    thousands = re.compile(rf"(?<=\d){re.escape('.' if decimal == ',' else ',')}(?=\d{{3}}(?!\d))")
    values = {}
    for text in texts:
        plain = thousands.sub("", _SPACE_BEFORE_THOUSANDS.sub("", text))
        if text.casefold() in MISSING:
            values[text] = np.nan
        elif (decimal == "." or "." not in plain) and _NUMBER.fullmatch(plain := plain.replace(decimal, ".")):
            values[text] = float(plain)
    return values


def _decimal_mark(texts: set[str], table: Table) -> str:
    """The mark that some cell shows to be decimal. 1,234 alone shows nothing, and is never guessed at."""
    doubtful = []
    for mark in ".,":
        numbers = sorted(
            text for text in texts if re.fullmatch(rf"[-+\d.,\s']*\{mark}\d*([eE][-+]?\d+)?", text)
        )
        grouped = [text for text in numbers if re.fullmatch(rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+", text)]
        if len(grouped) < len(numbers) or (mark == "." and numbers and table.separator in ("", ",")):
            return mark
        doubtful += grouped
    if doubtful:
        number = next(number for number, cells in table.rows if doubtful[0] in cells)
        raise InputError(
            f"{table.path}, row {number}: '{doubtful[0]}' may be a decimal or a number in the thousands. "
            "Set 'decimal' to the decimal mark, '.' or ','."
        )
    return "."
