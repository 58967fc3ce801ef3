"""A time series as (steps, channels): a file of its own, an array, or a row of an archive."""

from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from evoweight.data.media.arrays import read_array
from evoweight.data.media.excerpt import Excerpt, name_of
from evoweight.data.media.kinds import ARRAY_SUFFIXES, Seen
from evoweight.data.media.series_archive import read_archive
from evoweight.data.tables.spreadsheet import folded
from evoweight.data.tables.text_rows import header_and_rows, matrix, with_gaps_filled
from evoweight.support.errors import InputError

_CLOCKS = {"", "t", "time", "timestamp", "date", "datetime", "seconds", "frame", "step", "index", "sample"}
_LARGEST_VALUE = 1e30


def read(sample: Any) -> np.ndarray:
    return with_gaps_filled(_recorded(sample)[0])


def inspect(sample: Any) -> Seen:
    values, names = _recorded(sample)
    form = "1 channel" if values.shape[1] == 1 else f"{values.shape[1]} channels"
    if names:
        form += f" ({', '.join(names)})"
    note = "have gaps, which are interpolated" if np.isnan(values).any() else ""
    digest = xxhash.xxh3_128_hexdigest(form.encode() + values.tobytes())
    return Seen(
        form,
        not np.nan_to_num(values).any(),
        values.size,
        note,
        digest,
        bands=values.shape[1],
        length=len(values),
    )


def claims(path: Path) -> bool:
    """An array of two axes is taken for local descriptors, unless the features say otherwise."""
    return read_array(path, "series").ndim == 1


def _recorded(sample: Any) -> tuple[np.ndarray, list[str]]:
    """With NaN for gaps, without padding at the end, and with the channels' names if the file has any."""
    names: list[str] = []
    if isinstance(sample, np.ndarray | list):
        values = np.asarray(sample)
    elif (excerpt := Excerpt.of(sample)).row is not None:
        values = excerpt.cut(read_archive(excerpt.path)[excerpt.row].values)
    elif excerpt.path.suffix.lower() in ARRAY_SUFFIXES:
        values = excerpt.cut(np.atleast_1d(read_array(excerpt.path, "series")))
    else:
        values, names = _from_text(excerpt.path)
        values = excerpt.cut(values)
    if values.ndim not in (1, 2) or not values.size:
        raise InputError(f"{name_of(sample)}: expected (steps) or (steps, channels), not {values.shape}")
    values = np.array(values, np.float64).reshape(len(values), -1)
    if len(bad := np.argwhere(abs(values) > _LARGEST_VALUE)):
        raise InputError(f"{name_of(sample)}: step {bad[0, 0] + 1} holds {values[tuple(bad[0])]}")
    return values[: 1 + np.flatnonzero(~np.isnan(values).all(axis=1)).max(initial=0)], names


def _from_text(path: Path) -> tuple[np.ndarray, list[str]]:
    """One row a step. A column that the header calls a clock is no channel."""
    header, rows = header_and_rows(path)
    if len(rows) == 1 and not header:
        return matrix(path, rows, len(rows[0][1])).T, []
    width = max(
        at + 1 for cells in (header, *(c for _, c in rows[:50])) for at, cell in enumerate(cells) if cell
    )
    clocks = {at for at, name in enumerate(header[:width]) if _is_clock(name, at)}
    if not (kept := [at for at in range(width) if at not in clocks]):
        raise InputError(f"{path}: it has no column beside its clock")
    timeless = [(n, ["" if at in clocks else cell for at, cell in enumerate(cells)]) for n, cells in rows]
    return matrix(path, timeless, width)[:, kept], [folded(header[at]) for at in kept if at < len(header)]


def _is_clock(header: str, place: int) -> bool:
    first_word = folded(header).replace("(", " ").replace("[", " ").partition(" ")[0]
    return first_word in ("time", "timestamp") or (place == 0 and first_word in _CLOCKS)
