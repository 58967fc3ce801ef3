"""A time series as (steps, channels): a file of its own, an array, or a row of an archive."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from evoweight.data.media import sketches
from evoweight.data.media.arrays import read_array
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.kinds import ARRAY_SUFFIXES, Finding
from evoweight.data.media.series_archive import read_archive
from evoweight.data.tables.column_roles import CLOCK, SINCE_1970
from evoweight.data.tables.spreadsheet import folded
from evoweight.data.tables.text_rows import header_and_rows, is_number, matrix, with_gaps_filled
from evoweight.support.errors import InputError, listed

_CLOCKS = {"", "t", "time", "timestamp", "date", "datetime", "seconds", "frame", "step", "index", "sample"}
_ABOUT_A_SERIES = {
    "label",
    "class",
    "target",
    "activity",
    "group",
    "subject",
    "patient",
    "user",
    "id",
    "trial",
}
_LARGEST_VALUE = 1e30
MOST_VALUES, MOST_CHANNELS = 20_000_000, 2000


def read(sample: Any) -> np.ndarray:
    return with_gaps_filled(_recorded(sample)[0])


def inspect(sample: Any) -> Finding:
    values, names, note = _recorded(sample)
    form = "1 channel" if values.shape[1] == 1 else f"{values.shape[1]} channels"
    if names:
        form += f" ({', '.join(names)})"
    note = " and ".join(
        filter(None, (note, "have gaps, which are interpolated" if np.isnan(values).any() else ""))
    )
    digest = xxhash.xxh3_128_hexdigest(form.encode() + values.tobytes())
    return Finding(
        form,
        not np.nan_to_num(values).any(),
        values.size,
        note,
        digest,
        bands=values.shape[1],
        length=len(values),
        sketch=sketches.of_series(np.nan_to_num(with_gaps_filled(values))),
    )


def claims(path: Path) -> bool:
    """An array of two axes is taken for local descriptors, unless the features say otherwise."""
    return read_array(path, "series").ndim == 1


def _recorded(sample: Any) -> tuple[np.ndarray, list[str], str]:
    """The series, with NaN for gaps and no padding; the channels' names, if any; and a warning."""
    names, note = list[str](), ""
    if isinstance(sample, np.ndarray | list):
        values = np.asarray(sample)
    elif (excerpt := Excerpt.of(sample)).row is not None:
        series = read_archive(excerpt.path, excerpt.label_last)[excerpt.row]
        values, names = excerpt.cut(series.values), list(series.channels)
    elif excerpt.path.suffix.lower() in ARRAY_SUFFIXES:
        values = excerpt.cut(np.atleast_1d(read_array(excerpt.path, "series")))
    else:
        values, names, note = _from_text(excerpt.path)
        values = excerpt.cut(values)
    if values.ndim not in (1, 2) or not values.size:
        raise InputError(f"{name_of(sample)}: expected (steps) or (steps, channels), not {values.shape}")
    if values.size > MOST_VALUES or values.size // len(values) > MOST_CHANNELS:
        raise InputError(
            f"{name_of(sample)}: it has {len(values):,} steps of {values.size // len(values):,} channel(s). "
            f"The limits are {MOST_VALUES:,} values and {MOST_CHANNELS:,} channels. Steps belong in rows; "
            "'start' and 'end' cut a long series."
        )
    values = np.array(values, np.float64).reshape(len(values), -1)
    if len(bad := np.argwhere(abs(values) > _LARGEST_VALUE)):
        raise InputError(f"{name_of(sample)}: step {bad[0, 0] + 1} holds {values[tuple(bad[0])]}")
    return values[: 1 + np.flatnonzero(~np.isnan(values).all(axis=1)).max(initial=0)], names, note


def _from_text(path: Path) -> tuple[np.ndarray, list[str], str]:
    """One row a step. Clocks, labels and columns of text are no channels."""
    header, rows = header_and_rows(path)
    if len(rows) == 1 and not header:
        return matrix(path, rows, len(rows[0][1])).T, [], ""
    width = max(
        at + 1 for cells in (header, *(c for _, c in rows[:50])) for at, cell in enumerate(cells) if cell
    )
    names = [folded(header[at]) if at < len(header) else "" for at in range(width)]
    columns = [[cells[at] for _, cells in rows if at < len(cells)] for at in range(width)]
    clocks = [at for at in range(width) if _is_clock(names[at] if header else None, at, columns[at])]
    others = [at for at in range(width) if at not in clocks and _is_no_signal(names[at], columns[at])]
    if not (kept := [at for at in range(width) if at not in (*clocks, *others)]):
        raise InputError(f"{path}: it has no column of numbers beside its clock and its labels")
    signals = [
        (n, [cell if at in kept or at >= width else "" for at, cell in enumerate(cells)]) for n, cells in rows
    ]
    values, notes = matrix(path, signals, width)[:, kept], []
    if others:
        notes.append(
            f"have the column {listed(repr(names[at] or at + 1) for at in others)}, which is no signal and "
            "is left out"
        )
    times: list[Any] = columns[clocks[0]] if clocks else []
    times = list(map(float, times)) if all(time and time != "?" and is_number(time) for time in times) else []
    # One step back is a clock that has run over, as at midnight.
    if backwards := sum(later < earlier for earlier, later in pairwise(times)):
        is_shuffled = backwards > 1 and len(set(times)) == len(times)
        values = values[np.argsort(times)] if is_shuffled else values
        notes.append(
            f"have '{names[clocks[0]]}' out of order, and "
            f"{'are sorted by it' if is_shuffled else 'keep their order'}"
        )
    return values, [names[at] for at in kept if at < len(header)], " and ".join(notes)


def _is_clock(name: str | None, place: int, cells: list[str]) -> bool:
    first_word = re.split(r"[ (\[]", name or "")[0]
    if name is not None and (CLOCK.fullmatch(name) or (place == 0 and first_word in _CLOCKS)):
        return True
    try:
        values = np.array(cells, float)
    except ValueError:
        return False
    rises = len(values) > 2 and (values[1:] > values[:-1]).all()
    return bool(rises and (first_word in ("time", "timestamp") or values[0] > SINCE_1970))


def _is_no_signal(name: str, cells: list[str]) -> bool:
    return (name in _ABOUT_A_SERIES and len(set(cells)) == 1) or (
        not any(cell and is_number(cell) for cell in cells) and any(cells)
    )
