"""Many series in one table: a row for each step, with columns that say which series and which time it is."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from evoweight.data.source_words import level_of_header
from evoweight.data.tables.column_roles import CLOCK, is_text
from evoweight.data.tables.numbers import number_values
from evoweight.data.tables.spreadsheet import Row, Spreadsheet, find_table, folded
from evoweight.support.errors import InputError

LEAST_STEPS = 10
"""Fewer rows of one id are more likely a patient's visits, and are a series only on request."""
_STEP = re.compile(
    r"t|step|frame|time ?(step|point|idx|index)s?|ds|minutes?|hours?|days?|seconds?|position t"
)
_SERIES = re.compile(
    r"(series|sequence|seq|track|trace|trial|instance|item|sample|cell|run|unique)?"
    r"( ?(id|no|nr|number|name))?"
)
LABEL_HEADERS = ("label", "class", "target", "activity")


class Series(NamedTuple):
    name: str
    values: np.ndarray
    """(steps, channels), in the order of time."""
    about: dict[str, str]
    """By header, the cells that are the same in all of its rows."""


class LongTable(NamedTuple):
    series: list[Series]
    channels: list[str]

    @property
    def is_clear(self) -> bool:
        return median(len(series.values) for series in self.series) >= LEAST_STEPS


def read_long_table(path: Path) -> LongTable | None:
    """A channel is a column of numbers that change within a series. None, if the file is no such table."""
    if not (
        table := find_table(path, lambda cells: any(map(_is_time, cells)) and any(map(_names_series, cells)))
    ):
        return None
    headers = list(map(folded, table.header))
    time = next(at for at, header in enumerate(headers) if _is_time(header))
    keys = [
        at for at, h in enumerate(headers) if _names_series(h) and len(set(table.cells(at))) < len(table.rows)
    ]
    # One person may do several things, each from time 0.
    for named_by in (
        (keys, [*keys, *(at for at, header in enumerate(headers) if header in LABEL_HEADERS)]) if keys else ()
    ):
        by_series = defaultdict[tuple[str, ...], list[Row]](list)
        for row in table.rows:
            by_series[tuple(row[1][at] for at in named_by)].append(row)
        if all(len({cells[time] for _, cells in rows}) == len(rows) for rows in by_series.values()):
            return _long_table(table, time, by_series)
    return None


def _is_time(header: str) -> bool:
    return bool(CLOCK.fullmatch(header) or _STEP.fullmatch(header))


def _names_series(header: str) -> bool:
    return bool(header and (_SERIES.fullmatch(header) or level_of_header(header) is not None))


def _long_table(
    table: Spreadsheet, time: int, by_series: dict[tuple[str, ...], list[Row]]
) -> LongTable | None:
    named = [at for at, header in enumerate(table.header) if header]
    fixed = [
        at for at in named if all(len({cells[at] for _, cells in rows}) == 1 for rows in by_series.values())
    ]
    changing = [
        at
        for at in named
        if at not in fixed
        and not (_is_time(h := folded(table.header[at])) or _names_series(h) or h in ("index", "unnamed: 0"))
    ]
    if not changing or any(
        folded(table.header[at]) in LABEL_HEADERS or is_text(table.cells(at)) for at in changing
    ):
        return None
    values = number_values({cells[at] for _, cells in table.rows for at in (time, *changing)}, table, None)
    for number, cells in table.rows:
        if bad := [at for at in changing if cells[at] not in values]:
            raise InputError(
                f"{table.path}, row {number}, column '{table.header[bad[0]]}': '{cells[bad[0]]}' is not a "
                "number"
            )
    times, series = _times(table, time, values), []
    for key, rows in by_series.items():
        steps = [cells for _, cells in sorted(rows, key=lambda row: times[row[1][time]])]
        matrix = np.array([[values[cells[at]] for at in changing] for cells in steps])
        series.append(Series(" ".join(key), matrix, {table.header[at]: steps[0][at] for at in fixed}))
    return LongTable(series, [folded(table.header[at]) for at in changing])


def _times(table: Spreadsheet, place: int, values: dict[str, float]) -> dict[str, float | str]:
    """What to sort by. A date without its year first is in doubt, so its rows keep their order."""
    cells = set(table.cells(place))
    if cells <= values.keys():
        return {cell: values[cell] for cell in cells}
    is_year_first = all(re.match(r"\d{4}-\d\d-\d\d", cell) for cell in cells)
    return {cell: cell if is_year_first else "" for cell in cells}
