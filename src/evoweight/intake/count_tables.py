"""Counts in a table: one row a sample, one column a term, and a column of labels."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from evoweight.errors import InputError, some
from evoweight.intake.imported_counts import ImportedCounts
from evoweight.samples.sheets import Columns
from evoweight.samples.spreadsheet import Table, folded

_NAMES_OF_A_FIRST_ID_COLUMN = {
    "",
    "id",
    "sample id",
    "name",
    "index",
    "file",
    "filename",
    "document",
    "unnamed: 0",
}
_MISSING = {"", "na", "n/a", "nan", "null", "?", "-", "#n/a"}
_MOST_CELLS_NAMED = 20
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_SPACE_BEFORE_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")


def read_count_table(table: Table, columns: Columns, decimal: str | None) -> ImportedCounts:
    places = columns.located(table, "sample", "label", "group", "split")
    if (
        "sample" not in places
        and folded(table.header[0]) in _NAMES_OF_A_FIRST_ID_COLUMN
        and 0 not in places.values()
    ):
        places["sample"] = 0
    others = [place for place in range(len(table.header)) if place not in places.values()]
    terms = [at for at in others if table.header[at] or any(cells[at] for _, cells in table.rows)]
    if not table.rows or not terms:
        raise InputError(f"{table.path}: no counts under the header")
    values = _values({cells[at] for _, cells in table.rows for at in terms}, table, decimal)
    matrix = np.array([[values.get(cells[at], 0) for at in terms] for _, cells in table.rows], float)
    names = [table.header[at] for at in terms]
    imported = ImportedCounts(
        sparse.csr_array(matrix),
        {role: [cells[place] for _, cells in table.rows] for role, place in places.items()},
        names,
        [number for number, _ in table.rows],
        warnings=list(table.warnings),
    )
    texts = [(n, at, cells[at]) for n, cells in table.rows for at in terms if cells[at] not in values]
    for number, at, text in texts[:_MOST_CELLS_NAMED]:
        imported.problems.append(f"row {number}, column '{table.header[at]}': '{text}' is not a number")
    if texts:
        imported.problems.append(
            f"with no column '{columns.path}' it is read as counts, but {len(texts)} cells are not numbers. "
            "If a column holds file names, ids or groups, name it in 'columns'."
        )
    imported.problems += [
        f"row {n}: {problem}" for n, cells in table.rows if (problem := table.overflows(cells))
    ]
    counters: Any = np.flatnonzero((np.diff(matrix, axis=0) == 1).all(axis=0)) if len(matrix) > 5 else []
    if len(counters):
        # In a table sorted by class, such a column would give the labels away.
        imported.problems.append(
            f"the column {some([repr(names[at]) for at in counters])} just numbers the rows. "
            "Set 'columns.sample' to it, or delete it."
        )
    return imported


def _values(texts: set[str], table: Table, decimal: str | None) -> dict[str, float]:
    """The value of each text that is a number or marks a missing one."""
    decimal = decimal or _decimal_mark(texts, table)
    thousands = re.compile(rf"(?<=\d){re.escape('.' if decimal == ',' else ',')}(?=\d{{3}}(?!\d))")
    values = {}
    for text in texts:
        plain = thousands.sub("", _SPACE_BEFORE_THOUSANDS.sub("", text))
        if text.casefold() in _MISSING:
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
