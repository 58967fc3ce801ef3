"""Numbers as spreadsheets write them."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from evoweight.data.tables.spreadsheet import Spreadsheet
from evoweight.support.errors import InputError

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?", "#nv"}
MISSING = {"", "na", "n/a", "nan", "null", "?", "-", ".", "<na>", "\N{EN DASH}", *SPREADSHEET_ERRORS}

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_SPACE_BEFORE_THOUSANDS = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")
_LIKE_A_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,\s']*([eE][+-]?\d+)?")
_SIGNS = re.compile(r"\s*[%$€£¥]\s*")
_IN_BRACKETS = re.compile(r"^\((.*\d[.,]\d.*)\)$")


def _plain(text: str) -> str:
    """The text without a sign of percent or of money. An accountant's brackets mean minus."""
    text = _SIGNS.sub("", text).replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    return _SPACE_BEFORE_THOUSANDS.sub("", _IN_BRACKETS.sub(r"-\1", text))


def looks_numeric(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return bool(_NUMBER.fullmatch(text) or _LIKE_A_NUMBER.fullmatch(_plain(text)))


def number_values(texts: set[str], table: Spreadsheet, decimal: str | None) -> dict[str, float]:
    """The value of each text that is a number or marks a missing one."""
    if not (decimal := decimal or decimal_mark(texts, table.separator)):
        number, text = next(
            (n, c) for n, cells in table.rows for c in cells if c in texts and _is_grouped(c, ".,")
        )
        raise InputError(
            f"{table.path}, row {number}: '{text}' may be a decimal or a number in the thousands. "
            "Set 'decimal' to the decimal mark, '.' or ','."
        )
    return values_of(texts, decimal)


def values_of(texts: Iterable[str], decimal: str) -> dict[str, float]:
    thousands = re.compile(rf"(?<=\d){re.escape('.' if decimal == ',' else ',')}(?=\d{{3}}(?!\d))")
    values = {}
    for text in texts:
        if decimal == "." and _NUMBER.fullmatch(text):
            values[text] = float(text)
        elif text.casefold() in MISSING:
            values[text] = np.nan
        else:
            plain = thousands.sub("", _plain(text))
            if (decimal == "." or "." not in plain) and _NUMBER.fullmatch(
                plain := plain.replace(decimal, ".")
            ):
                values[text] = float(plain)
    return values


def decimal_mark(texts: Collection[str], separator: str) -> str | None:
    """The mark that some cell shows to be decimal. 1,234 alone shows nothing, and gives None."""
    is_doubtful = False
    for mark in ".,":
        ends_in_decimals = re.compile(rf"[-+\d.,\s']*\{mark}\d*([eE][-+]?\d+)?")
        for text in (
            cell
            for cell in texts
            if mark in cell and cell != "." and ends_in_decimals.fullmatch(_plain(cell))
        ):
            if not _is_grouped(text, mark) or (mark == "." and separator in ("", ",")):
                return mark
            is_doubtful = True
    return None if is_doubtful else "."


def _is_grouped(text: str, marks: str) -> bool:
    return bool(re.fullmatch(rf"-?[1-9]\d{{0,2}}([{marks}]\d{{3}})+", _plain(text)))
